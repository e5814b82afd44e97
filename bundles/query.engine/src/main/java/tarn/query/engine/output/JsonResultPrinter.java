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
import tarn.kit.concurrent.ParallelRunner;

/** Prints the three JSON formats, which differ only in the text around and between the rows. */
final class JsonResultPrinter implements ResultPrinter {
    static final String EMPTY_RESULT = "{\"reply\" : \"Empty data set\"}";

    private final ResultFormat format;
    private final PrintBuffer out;
    private final ZoneId zone;
    private final ParallelPagePrinter pages;
    private final byte[][] keys;
    private final byte[] rowSeparator;
    private boolean started;

    JsonResultPrinter(
            ResultFormat format, List<String> names, ZoneId zone, PrintBuffer out, ParallelRunner printRunner) {
        this.format = format;
        this.out = out;
        this.zone = zone;
        this.pages = new ParallelPagePrinter(out, printRunner);
        this.keys = new byte[names.size()][];
        Arrays.setAll(keys, i -> utf8((i == 0 ? "" : ",") + quote(names.get(i)) + ":"));
        this.rowSeparator = utf8(format == ResultFormat.JSON_OUTPUT ? "}\n{" : "},\n{");
    }

    @Override
    public void print(ResultPage page) throws IOException {
        int row = page.from();
        if (!started && row < page.to()) {
            new JsonRowWriter(page, keys, zone, out)
                    .print(
                            utf8(
                                    format == ResultFormat.JSON
                                            ? "{\"Query\":[{"
                                            : format == ResultFormat.JSON_LIST ? "[{" : "{"),
                            row++);
            out.endRow();
            started = true;
        }
        pages.print(page, row, buffer -> {
            JsonRowWriter rows = new JsonRowWriter(page, keys, zone, buffer);
            return each -> rows.print(rowSeparator, each);
        });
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
