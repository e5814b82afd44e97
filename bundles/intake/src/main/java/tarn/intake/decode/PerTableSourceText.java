package tarn.intake.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import tarn.api.decode.SourceText;
import tarn.api.load.BufferedBody;
import tarn.api.node.Home;
import tarn.intake.body.BodyBuffer;
import tarn.intake.body.BodyRanges;
import tarn.intake.body.IntakeMemory;
import tarn.intake.rows.TargetTable;

/**
 * The text of each table's rows in a body that names several tables, for the archive and the publisher. All copies go
 * into one buffer, so memory does not grow with the number of tables.
 */
public final class PerTableSourceText implements AutoCloseable {
    /** Bounds the index of a body whose tables alternate line by line. Past it the tables have no text. */
    private static final int MAX_RUNS = 1 << 17;

    private final IntakeMemory budget;
    private final Home home;
    private @Nullable SourceTextCopies copies;
    private boolean enabled;

    /** Ends a pass that met a second table while it was not copying. The next pass copies from the first row. */
    public static final class SourceTextNeededException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        SourceTextNeededException() {
            super(null, null, false, false);
        }
    }

    public PerTableSourceText(IntakeMemory budget, Home home) {
        this.budget = budget;
        this.home = home;
    }

    /** Whether the body names several tables. */
    public boolean isEnabled() {
        return enabled;
    }

    /** Forgets the copies of an earlier pass. */
    void startPass() {
        close();
        copies = enabled ? new SourceTextCopies(new BodyBuffer(budget, home)) : null;
    }

    void onSecondTable() {
        if (!enabled) {
            enabled = true;
            throw new SourceTextNeededException();
        }
    }

    void add(TargetTable target, String preamble, SourceText row) throws IOException {
        if (copies != null && !copies.add(target, preamble, row)) {
            close();
        }
    }

    /** A table's valid rows, as a body that the caller closes; null if they were not copied. Call it after the pass. */
    public @Nullable BufferedBody open(TargetTable target) throws IOException {
        return copies == null ? null : copies.open(target);
    }

    @Override
    public void close() {
        if (copies != null) {
            copies.buffer.close();
            copies = null;
        }
    }

    /** The copied rows, and where each table's runs of them begin and end. */
    private static final class SourceTextCopies {
        private final BodyBuffer buffer;
        private final Writer text;
        private final Map<TargetTable, LongStream.Builder> bounds = new HashMap<>();
        private final Map<TargetTable, long[]> finished = new HashMap<>();
        private @Nullable TargetTable current;
        private int runs;

        SourceTextCopies(BodyBuffer buffer) {
            this.buffer = buffer;
            this.text = new OutputStreamWriter(buffer, UTF_8);
        }

        /** Returns false if there are too many runs. */
        boolean add(TargetTable target, String preamble, SourceText row) throws IOException {
            if (!target.equals(current)) {
                endRun();
                boolean isFirstRun = !bounds.containsKey(target);
                bounds.computeIfAbsent(target, table -> LongStream.builder()).add(buffer.size());
                text.write(isFirstRun ? preamble : "");
                current = target;
                runs++;
            }
            row.writeTo(text);
            return runs <= MAX_RUNS;
        }

        @Nullable
        BufferedBody open(TargetTable target) throws IOException {
            endRun();
            bounds.forEach(
                    (table, builder) -> finished.put(table, builder.build().toArray()));
            bounds.clear();
            long[] ranges = finished.get(target);
            return ranges == null ? null : new BodyRanges(buffer.toBody(), ranges);
        }

        private void endRun() throws IOException {
            if (current != null) {
                text.flush();
                Objects.requireNonNull(bounds.get(current)).add(buffer.size());
                current = null;
            }
        }
    }
}
