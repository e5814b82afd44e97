package tarn.query.engine.output;

import static tarn.query.engine.output.JsonRowWriter.quote;
import static tarn.query.engine.output.JsonRowWriter.toJson;
import static tarn.query.engine.output.JsonRowWriter.utf8;

import java.io.IOException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tarn.columns.memory.MemoryBudget;
import tarn.kit.concurrent.ParallelRunner;

/** Prints the three JSON formats, which differ only in the text around and between the rows. */
final class JsonResultPrinter implements ResultPrinter {
    static final String EMPTY_RESULT = "{\"reply\" : \"Empty data set\"}";

    /** This many values take about half a millisecond to print, which is worth waking a second thread for. */
    private static final int VALUES_PER_SLICE = 12_000;

    /** The second thread stops at this many bytes. The rest of its slice goes into the next round. */
    private static final int BYTES_PER_SLICE = 448 << 10;

    private final ResultFormat format;
    private final PrintBuffer out;
    private final ZoneId zone;
    private final ParallelRunner printRunner;
    private final byte[][] keys;
    private final byte[] rowSeparator;
    private boolean started;

    JsonResultPrinter(
            ResultFormat format, List<String> names, ZoneId zone, PrintBuffer out, ParallelRunner printRunner) {
        this.format = format;
        this.out = out;
        this.zone = zone;
        this.printRunner = printRunner;
        this.keys = new byte[names.size()][];
        Arrays.setAll(keys, i -> utf8((i == 0 ? "" : ",") + quote(names.get(i)) + ":"));
        this.rowSeparator = utf8(format == ResultFormat.JSON_OUTPUT ? "}\n{" : "},\n{");
    }

    @Override
    public void print(ResultPage page) throws IOException {
        JsonRowWriter writer = new JsonRowWriter(page, keys, zone, out);
        int row = page.from();
        if (!started && row < page.to()) {
            writer.print(
                    utf8(format == ResultFormat.JSON ? "{\"Query\":[{" : format == ResultFormat.JSON_LIST ? "[{" : "{"),
                    row++);
            out.endRow();
            started = true;
        }
        boolean large = (long) page.rows() * keys.length >= VALUES_PER_SLICE;
        if (large
                && ParallelRunner.MAX_WORKERS > 1
                && MemoryBudget.used() + BYTES_PER_SLICE < MemoryBudget.limit() / 4
                && !page.hasLongText()) {
            row = printInParallel(page, writer, row);
        }
        print(writer, row, page.to());
    }

    private void print(JsonRowWriter writer, int from, int to) throws IOException {
        for (int row = from; row < to; row++) {
            writer.print(rowSeparator, row);
            out.endRow();
        }
    }

    /**
     * In each round this thread prints one slice, and a second thread the next. Returns the first row that is not yet
     * printed.
     */
    private int printInParallel(ResultPage page, JsonRowWriter writer, int from) throws IOException {
        int rowsPerSlice = Math.max(1, VALUES_PER_SLICE / keys.length);
        int[] next = {from};
        try (MemoryBudget.Reservation memory = MemoryBudget.reserve()) {
            memory.grow(BYTES_PER_SLICE);
            PrintBuffer secondBuffer = out.newSibling(BYTES_PER_SLICE);
            JsonRowWriter secondWriter = new JsonRowWriter(page, keys, zone, secondBuffer);
            while (page.to() - next[0] > rowsPerSlice / 2 + 1) {
                int start = next[0];
                int middle = start + Math.min(rowsPerSlice, (page.to() - start) / 2);
                int end = Math.min(page.to(), middle + rowsPerSlice);
                next[0] = middle;
                printRunner.run(
                        2,
                        worker -> {
                            if (worker == 0) {
                                print(writer, start, middle);
                            } else {
                                next[0] = printSecondSlice(secondWriter, secondBuffer, middle, end);
                            }
                        },
                        () -> {});
                out.flush();
                secondBuffer.flush();
            }
        }
        return next[0];
    }

    private int printSecondSlice(JsonRowWriter writer, PrintBuffer secondBuffer, int from, int to) {
        int row = from;
        while (row < to && secondBuffer.position() < BYTES_PER_SLICE) {
            writer.print(rowSeparator, row++);
        }
        return row;
    }

    @Override
    public void finish(Map<String, Object> statistics) throws IOException {
        String statisticsJson = statistics.isEmpty() ? "" : statisticsJson(statistics, "");
        if (format == ResultFormat.JSON) {
            out.add(started ? "}]" : "{\"Query\":[],\"reply\":\"Empty data set\"");
            out.add(statisticsJson.isEmpty() ? "}" : ",\n" + statisticsJson + "}");
        } else {
            out.add(format == ResultFormat.JSON_LIST ? (started ? "}]" : "[]") : (started ? "}" : EMPTY_RESULT));
            out.add(statisticsJson.isEmpty() ? "" : "\n{" + statisticsJson + "}");
        }
        out.flush();
    }

    /** The key {@code Statistics} and its value. */
    static String statisticsJson(Map<String, Object> statistics, String lineBreak) {
        return statistics.entrySet().stream()
                .map(entry -> quote(entry.getKey())
                        + (entry.getValue() instanceof Number ? ": " : ":")
                        + toJson(entry.getValue()))
                .collect(Collectors.joining("," + lineBreak, "\"Statistics\":[{", "}]"));
    }
}
