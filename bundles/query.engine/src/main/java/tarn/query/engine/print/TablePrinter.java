package tarn.query.engine.print;

import java.io.IOException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.time.Timestamps;
import tarn.query.engine.cast.CastValues;

/** A text table. The first rows set the columns' widths, so that a result of any size can stream. */
final class TablePrinter implements Printer {
    private static final int MEASURED_CHARACTERS = 1 << 18;

    /** A longer value pushes its own row out of line rather than padding every other. */
    private static final int WIDEST_COLUMN = 200;

    private final List<String> names;
    private final Bytes out;
    private final Timestamps times;
    private final boolean iso;
    private final int[] widths;
    private final List<Cell[]> held = new ArrayList<>();
    private long heldCharacters;
    private boolean begun;

    TablePrinter(List<String> names, ZoneId zone, Bytes out) {
        this.names = names;
        this.out = out;
        this.times = new Timestamps(zone);
        this.iso = zone.equals(ZoneOffset.UTC);
        this.widths = names.stream().mapToInt(TablePrinter::width).toArray();
    }

    private record Cell(String text, boolean number) {}

    @Override
    public void print(Page page) throws IOException {
        for (int row = page.from(); row < page.to(); row++) {
            Cell[] cells = new Cell[widths.length];
            for (int column = 0; column < cells.length; column++) {
                cells[column] = cell(page, column, row);
            }
            if (begun) {
                line(cells);
            } else {
                hold(cells);
            }
        }
    }

    private Cell cell(Page page, int column, int row) {
        List<@Nullable Object> cast = page.cast().get(column);
        Vector vector = page.block().vectors().get(column);
        Object value = cast == null ? vector.get(row) : cast.get(row - page.from());
        if (value == null) {
            return new Cell(
                    "null",
                    cast == null && vector.type().numeric() && !vector.type().text());
        }
        if (cast == null && vector.type() == ColumnType.TIMESTAMP) {
            return new Cell(iso ? Timestamps.formatUtc((Long) value) : times.format((Long) value), false);
        }
        return new Cell(visible(CastValues.text(value)), value instanceof Number);
    }

    /** Control characters would break the row, or drive the terminal that shows it. */
    private static String visible(String text) {
        if (text.chars().noneMatch(Character::isISOControl)) {
            return text;
        }
        StringBuilder shown = new StringBuilder();
        text.chars()
                .forEach(c -> shown.append(
                        switch (c) {
                            case '\n' -> "\\n";
                            case '\r' -> "\\r";
                            case '\t' -> "\\t";
                            default ->
                                Character.isISOControl(c)
                                        ? String.format(Locale.ROOT, "\\x%02x", c)
                                        : Character.toString(c);
                        }));
        return shown.toString();
    }

    private void hold(Cell[] cells) throws IOException {
        for (int column = 0; column < cells.length; column++) {
            int width = width(cells[column].text());
            widths[column] = Math.max(widths[column], Math.min(width, WIDEST_COLUMN));
            heldCharacters += width + Long.BYTES;
        }
        held.add(cells);
        if (heldCharacters > MEASURED_CHARACTERS) {
            begin();
        }
    }

    private void begin() throws IOException {
        begun = true;
        out.add("\n");
        out.add(padded(names.stream()
                                .map(name -> new Cell(visible(name), false))
                                .toArray(Cell[]::new))
                        .stripTrailing() + "\n");
        line(Arrays.stream(widths)
                .mapToObj(width -> new Cell("-".repeat(width), false))
                .toArray(Cell[]::new));
        for (Cell[] cells : held) {
            line(cells);
        }
        held.clear();
    }

    private void line(Cell[] cells) throws IOException {
        out.add(padded(cells) + "\n");
        out.endRow();
    }

    private String padded(Cell[] cells) {
        StringBuilder line = new StringBuilder();
        for (int column = 0; column < cells.length; column++) {
            Cell cell = cells[column];
            String padding = " ".repeat(Math.max(0, widths[column] - width(cell.text())));
            line.append(cell.number() ? padding : cell.text())
                    .append(cell.number() ? cell.text() : padding)
                    .append(' ');
        }
        return line.toString();
    }

    @Override
    public void finish(Map<String, Object> statistics) throws IOException {
        if (!held.isEmpty()) {
            begin();
        }
        out.add(begun ? "" : JsonPrinter.EMPTY);
        if (!statistics.isEmpty()) {
            out.add("\n{" + JsonPrinter.statistics(statistics, "\n" + " ".repeat(16)) + "}\n");
        }
        out.send();
    }

    private static int width(String text) {
        return text.codePointCount(0, text.length());
    }
}
