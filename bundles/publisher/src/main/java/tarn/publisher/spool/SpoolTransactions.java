package tarn.publisher.spool;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteErrorCode;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.concurrent.GroupCommitter;

/**
 * Runs all work on the spool, one transaction at a time. What arrives while a commit is being synced shares the next
 * one.
 */
public final class SpoolTransactions implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolTransactions.class);

    /**
     * Part of a shared transaction. It must fail only if the database does, since a failure rolls back the whole group.
     */
    public interface SpoolWork<T> {
        T run(SpoolTables tables) throws SQLException;
    }

    /** Opens the tables, at first use and after each failure. A failed transaction is rolled back by closing them. */
    interface SpoolOpener {
        SpoolTables open() throws SQLException, IOException;
    }

    private record SpoolTask<T>(SpoolWork<T> work, CompletableFuture<T> result) {
        Runnable run(SpoolTables tables) throws SQLException {
            T value = work.run(tables);
            return () -> result.complete(value);
        }
    }

    private final SpoolOpener opener;
    private final SpoolAudit audit;
    private final GroupCommitter<SpoolTask<?>> committer = new GroupCommitter<>((group, handOver) -> commit(group));
    private volatile boolean closed;
    private volatile @Nullable SpoolTables tables;

    SpoolTransactions(SpoolOpener opener, SpoolAudit audit) {
        this.opener = opener;
        this.audit = audit;
    }

    /** Returns once the work is durable. */
    <T> T run(SpoolWork<T> work) {
        SpoolTask<T> task = new SpoolTask<>(work, new CompletableFuture<>());
        committer.submit(task);
        try {
            return task.result().join();
        } catch (CompletionException failure) {
            throw translateFailure(Objects.requireNonNullElse(failure.getCause(), failure));
        }
    }

    /**
     * The open tables, for reading their totals. Empty before the first transaction, and between a failure and the
     * next.
     */
    Optional<SpoolTables> tables() {
        return Optional.ofNullable(tables);
    }

    /** Waits for the commit that is under way, and fails the work that is queued. */
    @Override
    public void close() {
        closed = true;
        committer.submit(new SpoolTask<>(unused -> true, new CompletableFuture<>()));
    }

    private void commit(List<SpoolTask<?>> group) {
        if (closed) {
            closeTables();
            group.forEach(task -> task.result().completeExceptionally(stoppingError()));
            return;
        }
        // The leader's interrupt would close a file channel, and so fail the work of the others.
        boolean interrupted = Thread.interrupted();
        try {
            SpoolTables open = tables != null ? tables : opener.open();
            tables = open;
            List<Runnable> replies = new ArrayList<>();
            open.begin();
            for (SpoolTask<?> task : group) {
                replies.add(task.run(open));
            }
            open.commit();
            audit.acknowledge(open.acceptedRows());
            replies.forEach(Runnable::run);
        } catch (SQLException | IOException | RuntimeException | VirtualMachineError | LinkageError failure) {
            closeTables();
            group.forEach(task -> task.result().completeExceptionally(failure));
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void closeTables() {
        SpoolTables open = tables;
        tables = null;
        try {
            if (open != null) {
                open.close();
            }
        } catch (SQLException failure) {
            LOG.warn("Cannot close the spool", failure);
        }
    }

    private static TarnException translateFailure(Throwable failure) {
        int code = failure instanceof SQLException refusal ? refusal.getErrorCode() : 0;
        if (code == SQLiteErrorCode.SQLITE_FULL.code) {
            return PublisherSpool.diskFullError();
        }
        if (code == SQLiteErrorCode.SQLITE_CORRUPT.code || code == SQLiteErrorCode.SQLITE_NOTADB.code) {
            return new TarnException(
                    ErrorCode.DAMAGED,
                    "The publisher's spool is damaged. Stop the node, and move !distr_dir/spool away.",
                    failure);
        }
        if (code == SQLiteErrorCode.SQLITE_BUSY.code || failure instanceof OutOfMemoryError) {
            return new TarnException(
                    ErrorCode.BUSY, "The spool cannot be written just now (" + failure + "). Try again.", failure);
        }
        return TarnException.of("write to the spool", failure);
    }

    private static TarnException stoppingError() {
        return new TarnException(ErrorCode.BUSY, "The publisher is stopping. Try again.");
    }
}
