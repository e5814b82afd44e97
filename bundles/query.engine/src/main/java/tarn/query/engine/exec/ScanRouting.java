package tarn.query.engine.exec;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.expression.Expressions;
import tarn.query.engine.fanout.QueryFanout;

/** Where a statement's scans run: at the sites of its destination, but on this node for the rows that it changes. */
final class ScanRouting {
    private final QueryFanout sites;
    private final QueryFanout localRows;
    private final ChangeSource.@Nullable ChangedTable target;

    ScanRouting(QueryFanout sites) {
        this(sites, sites, null);
    }

    ScanRouting(QueryFanout sites, QueryFanout localRows, ChangeSource.@Nullable ChangedTable target) {
        this.sites = sites;
        this.localRows = localRows;
        this.target = target;
    }

    QueryFanout fanoutOf(ScanNode.TableSource source) {
        return target != null && target.is(source) ? localRows : sites;
    }

    Fragment fragmentOf(ScanNode scan) {
        return target != null && target.is(scan.source()) ? target.restrict(scan.fragment()) : scan.fragment();
    }

    /** The filter of the changed table's scan. It is TRUE if the plan takes every row, and null if later steps choose. */
    @Nullable
    Expr conditionOfTarget(PlanNode plan) {
        if (plan instanceof ProjectNode project) {
            return conditionOfTarget(project.input());
        }
        return filtersOfTarget(plan).findFirst().orElse(plan instanceof ScanNode ? Expressions.TRUE : null);
    }

    private Stream<Expr> filtersOfTarget(PlanNode node) {
        return node instanceof ScanNode scan && target != null && target.is(scan.source())
                ? Stream.ofNullable(scan.fragment().filter())
                : node.inputs().stream().flatMap(this::filtersOfTarget);
    }

    /** A routing under which even the changed table is read at all its sites. */
    ScanRouting withoutTarget() {
        return new ScanRouting(sites);
    }
}
