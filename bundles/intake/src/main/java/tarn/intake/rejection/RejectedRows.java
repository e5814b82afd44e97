package tarn.intake.rejection;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.load.BufferedBody;
import tarn.api.node.Home;
import tarn.intake.body.BodyBuffer;
import tarn.intake.body.IntakeMemory;
import tarn.intake.json.JsonValueWriter;
import tarn.intake.json.JsonWritable;
import tarn.intake.rows.TargetTable;

/** The rows that one pass rejected, with their reasons. They are buffered until the valid rows are stored. */
public final class RejectedRows implements Closeable {
    private static final int MAX_REPORTED_REASONS = 10;

    private final IntakeMemory budget;
    private final Home home;
    private final List<RowRejection> firstRejections = new ArrayList<>(0);
    private final Map<Integer, String> reasonsByMessage = new HashMap<>(0);
    private @Nullable RejectedRowBuffers buffers;
    private int messageIndex;
    private long count;

    public RejectedRows(IntakeMemory budget, Home home) {
        this.budget = budget;
        this.home = home;
    }

    /** Why a row was rejected, and its table if that is known. */
    record RowRejection(@Nullable TargetTable target, String reason) {}

    private record RejectedRowBuffers(BodyBuffer rows, JsonGenerator json, BodyBuffer reasons) {}

    /** Sets the index of the message that the next rows come from. */
    public void startMessage(int index) {
        messageIndex = index;
    }

    public void add(@Nullable TargetTable target, String reason, JsonWritable row) throws IOException {
        if (buffers == null) {
            BodyBuffer rows = new BodyBuffer(budget, home);
            buffers = new RejectedRowBuffers(rows, JsonValueWriter.newGenerator(rows), new BodyBuffer(budget, home));
        }
        row.writeTo(buffers.json());
        buffers.json().writeRaw('\n');
        buffers.reasons().write((reason + "\n").getBytes(UTF_8));
        reasonsByMessage.putIfAbsent(messageIndex, reason);
        if (count++ < MAX_REPORTED_REASONS) {
            firstRejections.add(new RowRejection(target, reason));
        }
    }

    public long count() {
        return count;
    }

    public List<String> firstReasons() {
        return count == 0
                ? List.of()
                : firstRejections.stream().map(RowRejection::reason).toList();
    }

    /** The first reason in each message that has one. */
    public Map<Integer, String> reasonsByMessage() {
        return reasonsByMessage;
    }

    /** Writes the rows, if there are any, to the error directory. */
    public void saveTo(ErrorDirectory errors, ErrorFileName fileName) throws IOException {
        if (buffers != null) {
            buffers.json().flush();
            try (BufferedBody rows = buffers.rows().toBody();
                    BufferedBody reasons = buffers.reasons().toBody();
                    InputStream rowBytes = rows.open();
                    InputStream reasonBytes = reasons.open()) {
                errors.addRows(fileName, rowBytes, reasonBytes, count, firstRejections);
            }
        }
    }

    @Override
    public void close() {
        if (buffers != null) {
            buffers.rows().close();
            buffers.reasons().close();
        }
    }
}
