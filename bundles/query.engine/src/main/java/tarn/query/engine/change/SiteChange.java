package tarn.query.engine.change;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.query.engine.change.site.ChangeReply;
import tarn.query.engine.fanout.QuerySite;
import tarn.query.engine.fanout.TableHolder;

/** One cluster's part in a statement, as the node that took the statement sees it. */
final class SiteChange {
    final TableHolder holder;

    /** The member that has answered, and gets all later steps. */
    volatile QuerySite.@Nullable SiteNode node;

    volatile boolean leased;

    /** The latest answer. */
    volatile ChangeReply reply = new ChangeReply(Schema.EMPTY, 0, false, false, List.of());

    /** Those of all its answers. */
    final Set<String> notices = new CopyOnWriteArraySet<>();

    volatile boolean committed;
    volatile @Nullable TarnException failure;

    SiteChange(TableHolder holder) {
        this.holder = holder;
    }

    boolean hasFailed() {
        return failure != null;
    }

    /** Whether the cluster has the change, from this attempt or an earlier one. */
    boolean isDone() {
        return committed || reply.applied();
    }

    /** Whether it could take the change later, as it is. If not, the statement is at fault or the node is too old. */
    boolean isOnlyUnreached() {
        return failure != null && (failure.code().passing() || failure.code() == ErrorCode.DATABASE_NOT_CONNECTED);
    }

    String title() {
        return (holder.cluster().isEmpty() ? "node " : "cluster ") + "'" + holder.name() + "'";
    }
}
