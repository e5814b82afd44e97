package tarn.query.engine.print;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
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

    @SuppressWarnings("ArrayRecordComponent") // Cells are never compared.
    private record Cell(byte[] text, int width, boolean number) {
        Cell(String text, boolean number) {
            this(text.getBytes(StandardCharsets.UTF_8), TablePrinter.width(text), number);
        }
    }

    @Override
    public void print(Page page) throws IOException {
        int row = page.from();
        for (; row < page.to() && !begun; row++) {
            Cell[] cells = new Cell[widths.length];
            for (int column = 0; column < cells.length; column++) {
                cells[column] = cell(page, column, row);
            }
            hold(cells);
        }
        Field[] fields = new Field[widths.length];
        Arrays.setAll(fields, column -> new Field(page, column));
        for (; row < page.to(); row++) {
            for (Field field : fields) {
                field.print(row);
            }
            endLine();
        }
    }

    /** One column of a page, once the widths are known and its plain values need not become objects. */
    private final class Field {
        private final Page page;
        private final int column;
        private final Vector vector;
        private final boolean cast;
        private final Cell[] printedTexts;

        Field(Page page, int column) {
            this.page = page;
            this.column = column;
            vector = page.block().vectors().get(column);
            cast = page.cast().containsKey(column);
            printedTexts = new Cell[!cast && vector instanceof Vector.Texts texts ? texts.dictionary().length : 0];
        }

        void print(int row) {
            if (cast || vector.isNull(row) || vector.type() == ColumnType.BOOL) {
                add(cell(page, column, row), column);
            } else if (vector instanceof Vector.Texts texts) {
                int code = texts.codes()[row];
                if (printedTexts[code] == null) {
                    printedTexts[code] = cell(page, column, row);
                }
                add(printedTexts[code], column);
            } else {
                printDigits(row);
            }
        }

        private void printDigits(int row) {
            int start = out.position();
            boolean time = vector.type() == ColumnType.TIMESTAMP;
            if (vector instanceof Vector.Doubles doubles) {
                out.addDouble(doubles.values()[row]);
            } else if (time) {
                out.addTime(((Vector.Longs) vector).values()[row], times, iso);
            } else {
                out.addLong(((Vector.Longs) vector).values()[row]);
            }
            pad(start, out.position() - start, column, !time);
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
            int width = cells[column].width();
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
        StringBuilder headings = new StringBuilder();
        for (int column = 0; column < widths.length; column++) {
            String name = visible(names.get(column));
            headings.append(name).append(" ".repeat(1 + Math.max(0, widths[column] - width(name))));
        }
        out.add(headings.toString().stripTrailing() + "\n");
        line(Arrays.stream(widths)
                .mapToObj(width -> new Cell("-".repeat(width), false))
                .toArray(Cell[]::new));
        for (Cell[] cells : held) {
            line(cells);
        }
        held.clear();
    }

    private void line(Cell[] cells) throws IOException {
        for (int column = 0; column < cells.length; column++) {
            add(cells[column], column);
        }
        endLine();
    }

    private void add(Cell cell, int column) {
        int start = out.position();
        out.add(cell.text());
        pad(start, cell.width(), column, cell.number());
    }

    /** Fills up the cell that was just printed. Numbers stand to the right. */
    private void pad(int start, int width, int column, boolean number) {
        out.insertSpaces(number ? start : out.position(), widths[column] - width);
        out.add(' ');
    }

    private void endLine() throws IOException {
        out.add('\n');
        out.endRow();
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
