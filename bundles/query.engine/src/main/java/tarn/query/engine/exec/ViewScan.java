package tarn.query.engine.exec;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ViewStates;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.expression.Expressions;
import tarn.columns.expression.TimeBoundSolver;
import tarn.columns.fragment.FragmentRunner;
import tarn.query.engine.frozen.ViewRead;
import tarn.query.engine.task.QualifiedTableName;

/** Turns a scan of a materialized view's partial groups into a task for the sites that hold its table. */
final class ViewScan {
    private final ViewStates states;
    private final Fragment scan;
    private final List<Expr.Ref> keys;

    /** The aggregates that the scan reads. Leaving out the others may let a store answer from its summaries. */
    private final List<Integer> positions = new ArrayList<>();

    private final List<String> names = new ArrayList<>();

    /** @param scan its filter reads only keys, since conditions on aggregates stay above their merge */
    ViewScan(ViewStates states, Fragment scan, List<QualifiedTableName> tables) {
        if (tables.size() > 1) {
            throw new TarnException(
                    ErrorCode.SQL_FAILURE,
                    "include takes only tables, and '" + states.view() + "' is a materialized view. Use UNION ALL.");
        }
        this.states = states;
        this.scan = scan;
        keys = ViewStates.keyColumns(states.group());
        keys.forEach(key -> names.add(key.name()));
        Set<Expr.Ref> read = ExpressionEvaluator.referencedColumns(scan);
        for (int position = 0; position < states.group().aggregates().size(); position++) {
            List<Expr.Ref> state = ViewStates.stateColumns(
                    position, states.group().aggregates().get(position));
            if (!Collections.disjoint(state, read)) {
                positions.add(position);
                state.forEach(column -> names.add(column.name()));
            }
        }
    }

    /** The fragment for the table's rows. A condition on the bucket becomes bounds of the time, which stores prune by. */
    Fragment live() {
        Fragment.Group group = states.group();
        Expr time = ((Expr.Bucket) group.keys().get(ViewStates.bucketKey(group))).time();
        List<Expr> conditions = Expressions.conjuncts(states.fragment().filter());
        for (Expr condition : Expressions.conjuncts(scan.filter())) {
            conditions.addAll(TimeBoundSolver.solve(
                    condition.replaceColumns(key -> group.keys().get(keys.indexOf(key))), time));
        }
        return new Fragment(
                states.fragment().table(),
                Expressions.and(conditions),
                new Fragment.Group(
                        group.keys(),
                        positions.stream().map(group.aggregates()::get).toList()));
    }

    ViewRead frozen() {
        return new ViewRead(states.view().name(), states.view().id(), positions, scan.filter());
    }

    /** Pushes the scan's columns of the partial groups that the sites send. */
    void run(Consumer<BlockSink> sites, BlockSink sink) {
        try (FragmentRunner rest = new FragmentRunner(new Fragment(scan.table(), null, scan.shape()), sink)) {
            sites.accept(block -> rest.accept(new Block(block.rows(), names, block.vectors())));
            rest.finish();
        }
    }
}
