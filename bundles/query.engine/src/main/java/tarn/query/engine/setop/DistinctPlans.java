package tarn.query.engine.setop;

import java.util.List;
import tarn.api.plan.AggregateNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Fragment;

/** Builds plans that drop duplicate rows. */
public final class DistinctPlans {
    private DistinctPlans() {}

    /** A node's distinct rows, in no order. */
    public static PlanNode distinct(PlanNode node) {
        if (node instanceof AggregateNode) {
            return node;
        }
        return new AggregateNode(
                withFewerDuplicates(node), List.copyOf(node.columns()), List.of(), List.of(), node.columns());
    }

    /** Has the sites drop what duplicates they can, if the node is a scan. */
    static PlanNode withFewerDuplicates(PlanNode node) {
        if (node instanceof ScanNode scan
                && scan.fragment().shape() instanceof Fragment.Select select
                && select.limit() == Fragment.Select.ALL
                && !select.outputs().isEmpty()) {
            Fragment groups = new Fragment(
                    scan.fragment().table(), scan.fragment().filter(), new Fragment.Group(select.outputs(), List.of()));
            return new ScanNode(scan.source(), groups, scan.columns());
        }
        return node;
    }
}
