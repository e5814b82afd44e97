package tarn.intake;

import java.io.IOException;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.BatchForwarder;
import tarn.api.load.BatchLoader;
import tarn.api.load.BatchLoader.BatchCommitResult;
import tarn.api.load.BufferedBody;
import tarn.api.load.IngestRequest;
import tarn.api.load.LoadResult;
import tarn.api.node.Home;
import tarn.api.wiring.Switchboard;
import tarn.intake.body.BodyBuffer;
import tarn.intake.body.IntakeMemory;
import tarn.intake.json.JsonLinesWriter;
import tarn.intake.rows.TableRows;
import tarn.intake.rows.TargetTable;

/** Sends parsed rows to the publisher if it is running, and otherwise to the operator. */
final class BatchDispatcher {
    private final Switchboard switchboard;
    private final BatchLoader loader;
    private final BatchForwarder forwarder;
    private final IntakeMemory budget;
    private final Home home;

    BatchDispatcher(
            Switchboard switchboard, BatchLoader loader, BatchForwarder forwarder, IntakeMemory budget, Home home) {
        this.switchboard = switchboard;
        this.loader = loader;
        this.forwarder = forwarder;
        this.budget = budget;
        this.home = home;
    }

    boolean isAcceptingRows() {
        return isPublisherRunning() || isOperatorRunning();
    }

    /** Whether to forward a request instead of loading it. One that came from a publisher is never forwarded again. */
    boolean shouldForward(IngestRequest request) {
        if (request.key() == null && isPublisherRunning()) {
            return true;
        }
        if (isOperatorRunning()) {
            return false;
        }
        throw new TarnException(
                ErrorCode.NOT_AVAILABLE,
                "This node is not accepting rows, so nothing was stored. "
                        + (switchboard.provides(BatchLoader.class)
                                ? "Start its operator with: run operator"
                                : switchboard.provides(BatchForwarder.class)
                                        ? "Start its publisher with: run publisher"
                                        : "Send them to an operator (tarn.operator) or a publisher (tarn.publisher)."));
    }

    Schema schema(TargetTable target) {
        return loader.schema(target.dbms(), target.table());
    }

    /** Forwards an unmapped body unchanged. */
    LoadResult forward(IngestJob job, TableRows table) throws IOException {
        return forward(job, table, job.bodies().get(0), table.rowCount() + table.rejectedCount());
    }

    /**
     * Makes a table's rows durable, unless an earlier attempt did.
     *
     * @param totalRows the job's rows in all its tables
     */
    BatchCommitResult store(IngestJob job, TableRows table, long totalRows, boolean forwarding) throws IOException {
        TargetTable target = table.target();
        String name = job.mappingName() == null ? "" : target + "." + target.source();
        if (job.storedTables().contains(name)) {
            return new BatchCommitResult(false, 0);
        }
        BatchCommitResult result = forwarding ? forwardMapped(job, table) : load(job, table, totalRows);
        job.storedTables().add(name);
        return result;
    }

    private BatchCommitResult load(IngestJob job, TableRows table, long totalRows) {
        // A mapped file is archived unchanged only if reloading it with the policy in its name gives these same rows.
        boolean archiveOriginal =
                job.mappingName() == null || (!job.request().streaming() && table.rowCount() == totalRows);
        return loader.load(job.toBatch(
                table,
                totalRows == 0 ? job.totalBytes() : job.totalBytes() * table.rowCount() / totalRows,
                archiveOriginal ? job.bodies().get(0) : null));
    }

    private BatchCommitResult forwardMapped(IngestJob job, TableRows table) throws IOException {
        try (BodyBuffer json = new BodyBuffer(budget, home)) {
            JsonLinesWriter.write(table.rows(), json);
            try (BufferedBody body = json.toBody()) {
                LoadResult result = forward(job, table, body, table.rowCount());
                return new BatchCommitResult(result.duplicate(), result.copies());
            }
        }
    }

    LoadResult forward(IngestJob job, TableRows table, BufferedBody body, long rows) throws IOException {
        return forwarder.forward(
                job.requestFor(table.target()), body, rows, job.batchHash(table), job.loadsOnce(table));
    }

    private boolean isPublisherRunning() {
        return switchboard.provides(BatchForwarder.class) && forwarder.running();
    }

    private boolean isOperatorRunning() {
        return switchboard.provides(BatchLoader.class) && loader.running();
    }
}
