package tarn.query.planner.optimize;

import java.util.ArrayList;
import java.util.List;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode;
import tarn.api.plan.TopPerGroupNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.GroupLimit;
import tarn.api.query.Sort;
import tarn.query.planner.rewrite.ColumnIds;
import tarn.query.planner.rewrite.Inliner;
import tarn.query.planner.rewrite.Plans;

/** Has each site send only the first rows of its own groups. It runs late, since the other passes know no such scan. */
final class GroupLimitPushdown {
    private final ColumnIds ids;

    GroupLimitPushdown(ColumnIds ids) {
        this.ids = ids;
    }

    PlanNode push(PlanNode plan) {
        return Plans.rewriteUp(
                plan,
                node -> node instanceof TopPerGroupNode top && top.limit() >= 1
                        ? top.withInputs(List.of(limitInput(top)))
                        : node);
    }

    private PlanNode limitInput(TopPerGroupNode top) {
        PlanNode node = top.input();
        return node instanceof ScanNode scan
                        && Plans.plainSelect(scan) != null
                        && Inliner.of(scan).fits(top.expressions())
                ? limitScan(scan, top.mapExpressions(Inliner.of(scan)::inline))
                : node;
    }

    /** The keys and the order read the table's own columns. */
    private PlanNode limitScan(ScanNode scan, TopPerGroupNode top) {
        List<Expr> outputs = new ArrayList<>(((Fragment.Select) scan.fragment().shape()).outputs());
        List<Expr.Ref> columns = new ArrayList<>(scan.columns());
        for (Expr key : top.expressions()) {
            if (!outputs.contains(key)) {
                outputs.add(key);
                columns.add(ids.next(key.type()));
            }
        }
        GroupLimit limit = new GroupLimit(
                top.keys().stream().map(outputs::indexOf).toList(),
                top.order().stream()
                        .map(key -> new Sort(outputs.indexOf(key.value()), key.descending(), key.nullsFirst()))
                        .toList(),
                top.limit(),
                top.withTies());
        return Plans.select(
                Plans.reshape(scan, new Fragment.Select(outputs, List.of(), Plans.ALL, limit), columns),
                scan.columns());
    }
}
