package tarn.query.engine.print;

import static tarn.query.engine.print.JsonRows.json;
import static tarn.query.engine.print.JsonRows.quoted;
import static tarn.query.engine.print.JsonRows.utf8;

import java.io.IOException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tarn.columns.compute.MemoryBudget;
import tarn.kit.Crew;

/** The three JSON formats, which differ in what stands around and between the rows. */
final class JsonPrinter implements Printer {
    static final String EMPTY = "{\"reply\" : \"Empty data set\"}";

    /** So many values take about half a millisecond to print, which repays waking a helper. */
    private static final int VALUES_PER_SHARE = 12_000;

    /** A helper stops at this much, and the rest of its share goes into the next round. */
    private static final int BYTES_PER_SHARE = 448 << 10;

    private final Format format;
    private final Bytes out;
    private final ZoneId zone;
    private final Crew crew;
    private final byte[][] keys;
    private final byte[] between;
    private boolean begun;

    JsonPrinter(Format format, List<String> names, ZoneId zone, Bytes out, Crew crew) {
        this.format = format;
        this.out = out;
        this.zone = zone;
        this.crew = crew;
        this.keys = new byte[names.size()][];
        Arrays.setAll(keys, i -> utf8((i == 0 ? "" : ",") + quoted(names.get(i)) + ":"));
        this.between = utf8(format == Format.JSON_OUTPUT ? "}\n{" : "},\n{");
    }

    @Override
    public void print(Page page) throws IOException {
        JsonRows rows = new JsonRows(page, keys, zone, out);
        int row = page.from();
        if (!begun && row < page.to()) {
            rows.print(utf8(format == Format.JSON ? "{\"Query\":[{" : format == Format.JSON_LIST ? "[{" : "{"), row++);
            out.endRow();
            begun = true;
        }
        boolean large = (long) page.rows() * keys.length >= VALUES_PER_SHARE;
        if (large
                && Crew.SIZE > 1
                && MemoryBudget.used() + BYTES_PER_SHARE < MemoryBudget.limit() / 4
                && !page.hasLongText()) {
            row = printWithHelp(page, rows, row);
        }
        print(rows, row, page.to());
    }

    private void print(JsonRows rows, int from, int to) throws IOException {
        for (int row = from; row < to; row++) {
            rows.print(between, row);
            out.endRow();
        }
    }

    /** In each round a helper prints the rows that follow this thread's. Returns the first row that is left over. */
    private int printWithHelp(Page page, JsonRows rows, int from) throws IOException {
        int share = Math.max(1, VALUES_PER_SHARE / keys.length);
        int[] next = {from};
        try (MemoryBudget.Reservation memory = MemoryBudget.reserve()) {
            memory.grow(BYTES_PER_SHARE);
            Bytes aside = out.aside(BYTES_PER_SHARE);
            JsonRows helper = new JsonRows(page, keys, zone, aside);
            while (page.to() - next[0] > share / 2 + 1) {
                int start = next[0];
                int middle = start + Math.min(share, (page.to() - start) / 2);
                int end = Math.min(page.to(), middle + share);
                next[0] = middle;
                crew.run(
                        2,
                        member -> {
                            if (member == 0) {
                                print(rows, start, middle);
                            } else {
                                next[0] = printAside(helper, aside, middle, end);
                            }
                        },
                        () -> {});
                out.send();
                aside.send();
            }
        }
        return next[0];
    }

    private int printAside(JsonRows rows, Bytes aside, int from, int to) {
        int row = from;
        while (row < to && aside.position() < BYTES_PER_SHARE) {
            rows.print(between, row++);
        }
        return row;
    }

    @Override
    public void finish(Map<String, Object> statistics) throws IOException {
        String figures = statistics.isEmpty() ? "" : statistics(statistics, "");
        if (format == Format.JSON) {
            out.add(begun ? "}]" : "{\"Query\":[],\"reply\":\"Empty data set\"");
            out.add(figures.isEmpty() ? "}" : ",\n" + figures + "}");
        } else {
            out.add(format == Format.JSON_LIST ? (begun ? "}]" : "[]") : (begun ? "}" : EMPTY));
            out.add(figures.isEmpty() ? "" : "\n{" + figures + "}");
        }
        out.send();
    }

    /** The key {@code Statistics} and its value. */
    static String statistics(Map<String, Object> statistics, String lineBreak) {
        return statistics.entrySet().stream()
                .map(entry -> quoted(entry.getKey())
                        + (entry.getValue() instanceof Number ? ": " : ":")
                        + json(entry.getValue()))
                .collect(Collectors.joining("," + lineBreak, "\"Statistics\":[{", "}]"));
    }
}
