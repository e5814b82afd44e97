package tarn.query.engine.series.held;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.plan.FilterNode;
import tarn.api.plan.HeldValuesNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.fragment.FragmentRunner;
import tarn.columns.spill.BlockBuffer;
import tarn.query.engine.operator.OperatorContext;

/**
 * Runs fragments over the input of held values, any number of times. If the input is a table's rows, its sites run
 * them. Any other input is read once into a buffer.
 */
final class ReadingSource implements AutoCloseable {
    /** Each projection that is merged into the next can multiply the size of its expressions. */
    private static final int MAX_MERGED_STEPS = 4;

    private final OperatorContext context;
    private final List<Expr> filters = new ArrayList<>();
    private HeldValuesNode node;
    private @Nullable ScanNode scan;
    private @Nullable BlockBuffer buffer;

    ReadingSource(HeldValuesNode original, OperatorContext context) {
        this.context = context;
        node = original;
        for (int step = 0; step < MAX_MERGED_STEPS; step++) {
            if (node.input() instanceof ProjectNode project) {
                substitute(project.columns(), project.values());
                node = node.withInputs(project.inputs());
            } else if (node.input() instanceof FilterNode filter) {
                filters.add(0, filter.condition());
                node = node.withInputs(filter.inputs());
            }
        }
        if (node.input() instanceof ScanNode input
                && input.fragment().shape() instanceof Fragment.Select select
                && select.limit() == Fragment.Select.ALL) {
            substitute(input.columns(), select.outputs());
            Optional.ofNullable(input.fragment().filter()).ifPresent(filter -> filters.add(0, filter));
            scan = input;
        }
    }

    /** The node, with expressions that suit {@link #run}. */
    HeldValuesNode node() {
        return node;
    }

    private void substitute(List<Expr.Ref> columns, List<Expr> values) {
        UnaryOperator<Expr> change = expr ->
                expr.replaceColumns(column -> columns.contains(column) ? values.get(columns.indexOf(column)) : column);
        node = node.mapExpressions(change);
        filters.replaceAll(change);
    }

    void run(Expr condition, Fragment.Shape shape, BlockSink sink) {
        if (scan != null) {
            List<Expr> conditions = new ArrayList<>(filters);
            conditions.add(condition);
            List<Expr.Ref> columns = new ArrayList<>();
            shape.types().forEach(type -> columns.add(new Expr.Ref(Integer.toString(columns.size()), type)));
            Fragment fragment = ReadingFilters.filtered(scan.fragment().table(), conditions, shape);
            context.run(new ScanNode(scan.source(), fragment, columns), sink);
            return;
        }
        try (FragmentRunner runner =
                new FragmentRunner(ReadingFilters.filtered("", List.of(condition), shape), block -> {
                    context.cancellation().check();
                    return sink.accept(block);
                })) {
            for (Block block : bufferedInput()) {
                context.cancellation().check();
                runner.accept(block);
            }
            runner.finish();
        }
    }

    /** As {@link #run}, but fetches the rows in an order and groups them here. */
    void runInOrder(Expr condition, Fragment.Group group, List<Expr> order, BlockSink sink) {
        Fragment local = new Fragment("", null, group);
        List<Expr> outputs = new ArrayList<>(ExpressionEvaluator.referencedColumns(local));
        List<String> names =
                outputs.stream().map(column -> ((Expr.Ref) column).name()).toList();
        List<Sort> sorts = new ArrayList<>();
        for (Expr key : order) {
            if (!outputs.contains(key)) {
                outputs.add(key);
            }
            sorts.add(new Sort(outputs.indexOf(key), false, true));
        }
        try (FragmentRunner runner = new FragmentRunner(local, sink)) {
            run(
                    condition,
                    new Fragment.Select(outputs, sorts, Fragment.Select.ALL),
                    block -> runner.accept(
                            new Block(block.rows(), names, block.vectors().subList(0, names.size()))));
            runner.finish();
        }
    }

    private BlockBuffer bufferedInput() {
        if (buffer == null) {
            BlockBuffer rows = new BlockBuffer();
            buffer = rows;
            PlanNode input =
                    filters.isEmpty() ? node.input() : new FilterNode(node.input(), ReadingFilters.allOf(filters));
            context.run(input, block -> {
                rows.add(block);
                return true;
            });
            if (rows.spilledBytes() > 0) {
                context.count("spilled bytes", rows.spilledBytes());
            }
        }
        return buffer;
    }

    @Override
    public void close() {
        if (buffer != null) {
            buffer.close();
        }
    }
}
