package tarn.intake.rejection;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.decode.InputOptions;
import tarn.api.decode.SourceText;
import tarn.api.node.Home;
import tarn.intake.body.IntakeMemory;
import tarn.intake.json.JsonValueWriter;
import tarn.intake.json.JsonWritable;
import tarn.intake.rows.TargetTable;

/**
 * The rows that one pass rejected, in their own format and with their reasons. They wait until the others are stored.
 */
public final class RejectedRows implements Closeable {
    private static final int MAX_REPORTED_REASONS = 10;

    private final IntakeMemory budget;
    private final Home home;
    private final List<RowRejection> firstRejections = new ArrayList<>(0);
    private final Map<Integer, String> reasonsByMessage = new HashMap<>(0);
    private final Map<String, RejectedRowFile> filesByPreamble = new LinkedHashMap<>(0);
    private Map<String, String> foundOptions = new HashMap<>(0);
    private String preamble = "";
    private int messageIndex;
    private long count;

    public RejectedRows(IntakeMemory budget, Home home) {
        this.budget = budget;
        this.home = home;
    }

    /** Why a row was rejected, and its table if that is known. */
    private record RowRejection(@Nullable TargetTable target, String reason, RejectedRowFile file) {}

    /** Sets the index of the message that the next rows come from. */
    public void startMessage(int index) {
        messageIndex = index;
        preamble = "";
        foundOptions = foundOptions.isEmpty() && count == 0 ? foundOptions : new HashMap<>(0);
    }

    /** Sets what must precede the next rows for them to be decoded again. */
    public void setPreamble(String text) {
        preamble = text;
    }

    /** Records an option that was detected in the whole body, and that its rejected rows alone might not reveal. */
    public void addFoundOption(String option, String value) {
        foundOptions.put(option, value);
    }

    /** The options that were detected in the last body. */
    public Map<String, String> foundOptions() {
        return foundOptions;
    }

    /** Adds a row of a JSON body. */
    public void add(@Nullable TargetTable target, String reason, JsonWritable row) throws IOException {
        addText(target, reason, JsonValueWriter.asLine(row));
    }

    public void addText(@Nullable TargetTable target, String reason, SourceText row) throws IOException {
        RejectedRowFile file = filesByPreamble.computeIfAbsent(
                preamble, text -> new RejectedRowFile(text, foundOptions, budget, home));
        file.add(reason, row);
        reasonsByMessage.putIfAbsent(messageIndex, reason);
        if (count++ < MAX_REPORTED_REASONS) {
            firstRejections.add(new RowRejection(target, reason, file));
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

    /**
     * Writes the rows, if there are any, to the error directory.
     *
     * @param formatOptions those of the format. Other detected options, but for the common ones, stay out of the name.
     * @param small whether the rows came in a request that shares its files with others
     */
    public void saveTo(ErrorDirectory errors, ErrorFileName name, Set<String> formatOptions, boolean small)
            throws IOException {
        int index = 0;
        for (RejectedRowFile file : filesByPreamble.values()) {
            Map<String, String> options = new HashMap<>(file.foundOptions());
            options.keySet()
                    .removeIf(option -> !formatOptions.contains(option) && !InputOptions.COMMON.contains(option));
            Path saved = file.saveTo(errors, name, options, small, index++);
            for (RowRejection rejection : firstRejections) {
                if (rejection.file().equals(file)) {
                    TargetTable target = rejection.target();
                    errors.log()
                            .add(
                                    target == null ? name.dbms() : target.dbms(),
                                    target == null ? name.table() : target.table(),
                                    rejection.reason(),
                                    saved);
                }
            }
        }
        errors.log().increment("rows", count);
    }

    @Override
    public void close() {
        filesByPreamble.values().forEach(RejectedRowFile::close);
    }
}
