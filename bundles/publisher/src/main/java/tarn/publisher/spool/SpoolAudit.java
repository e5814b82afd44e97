package tarn.publisher.spool;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.kit.Options;
import tarn.kit.io.ChecksummedLog;

/**
 * Detects lost commits of the spool, by keeping its count of acknowledged rows in a separate file. The count is written
 * after each commit and is not synced, so it can lag but is never ahead. A spool with a lower count has lost commits.
 */
public final class SpoolAudit {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolAudit.class);
    private static final long COMPACT_BYTES = 256 << 10;

    private final ChecksummedLog log;
    private final ErrorLog errors;
    private long acceptedRows;
    private volatile long lostRows;
    private boolean failing;

    public SpoolAudit(Home home, ErrorLog errors) {
        this.log = new ChecksummedLog(ChecksummedLog.commitsDirectory(home).resolve("spool"));
        this.errors = errors;
    }

    /** Compares a newly opened spool with the saved count, and returns whether it has lost rows. */
    synchronized boolean detectLoss(long spoolAcceptedRows) throws IOException {
        log.read(record -> {
            ByteBuffer numbers = ByteBuffer.wrap(record);
            acceptedRows = numbers.getLong();
            lostRows = numbers.getLong();
        });
        long missing = Math.max(0, acceptedRows - spoolAcceptedRows);
        acceptedRows = spoolAcceptedRows;
        if (missing > 0) {
            lostRows += missing;
            problems().forEach(errors::add);
            log.replace(List.of(encode()));
        }
        return missing > 0;
    }

    /** The rows are already in the spool, so a failure is only logged. */
    synchronized void acknowledge(long spoolAcceptedRows) {
        if (spoolAcceptedRows == acceptedRows) {
            return;
        }
        acceptedRows = spoolAcceptedRows;
        try {
            if (log.append(encode()) > COMPACT_BYTES) {
                log.replace(List.of(encode()));
            }
            failing = false;
        } catch (IOException failure) {
            if (!failing) {
                LOG.warn("Cannot write {}: {}", log.file(), failure.toString());
            }
            failing = true;
        }
    }

    public List<String> problems() {
        return lostRows == 0
                ? List.of()
                : List.of(("%d acknowledged rows are missing from the publisher's spool, and any that had not been"
                                + " delivered are lost. To go on without them, run: accept spool loss")
                        .formatted(lostRows));
    }

    public Command command() {
        return new Command(
                Help.writes(
                        "accept spool loss",
                        "",
                        "Stops reporting the rows that the publisher's spool has lost.",
                        "accept spool loss"),
                this::acceptLoss);
    }

    private synchronized Reply acceptLoss(Invocation call) throws IOException {
        Options.of(call);
        long rows = lostRows;
        if (rows == 0) {
            return new Reply.Text("No rows are missing.");
        }
        lostRows = 0;
        log.replace(List.of(encode()));
        return new Reply.Text("Gave up " + rows + " acknowledged rows of the spool.");
    }

    private byte[] encode() {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(acceptedRows)
                .putLong(lostRows)
                .array();
    }
}
