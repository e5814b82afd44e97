package tarn.query.engine.output;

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
import tarn.columns.cast.CastValues;
import tarn.columns.time.Timestamps;

/** Prints a text table. The first rows set the column widths, so that a result of any size can stream. */
final class TextTablePrinter implements ResultPrinter {
    private static final int MEASURED_CHARACTERS = 1 << 18;

    /** A longer value misaligns its own row, and does not widen the column for all rows. */
    private static final int MAX_COLUMN_WIDTH = 200;

    private final List<String> names;
    private final PrintBuffer out;
    private final Timestamps times;
    private final boolean iso;
    private final int[] widths;
    private final List<TableCell[]> bufferedRows = new ArrayList<>();
    private long bufferedCharacters;
    private boolean started;

    TextTablePrinter(List<String> names, ZoneId zone, PrintBuffer out) {
        this.names = names;
        this.out = out;
        this.times = new Timestamps(zone);
        this.iso = zone.equals(ZoneOffset.UTC);
        this.widths = names.stream().mapToInt(TextTablePrinter::width).toArray();
    }

    @SuppressWarnings("ArrayRecordComponent") // Cells are never compared.
    private record TableCell(byte[] text, int width, boolean number) {
        TableCell(String text, boolean number) {
            this(text.getBytes(StandardCharsets.UTF_8), TextTablePrinter.width(text), number);
        }
    }

    @Override
    public void print(ResultPage page) throws IOException {
        int row = page.from();
        for (; row < page.to() && !started; row++) {
            TableCell[] cells = new TableCell[widths.length];
            for (int column = 0; column < cells.length; column++) {
                cells[column] = toCell(page, column, row);
            }
            bufferRow(cells);
        }
        TableColumnWriter[] columnWriters = new TableColumnWriter[widths.length];
        Arrays.setAll(columnWriters, column -> new TableColumnWriter(page, column));
        for (; row < page.to(); row++) {
            for (TableColumnWriter writer : columnWriters) {
                writer.print(row);
            }
            endLine();
        }
    }

    /** Prints one column of a page once the widths are known, without boxing its numbers and times. */
    private final class TableColumnWriter {
        private final ResultPage page;
        private final int column;
        private final Vector vector;
        private final boolean hasCasts;
        private final TableCell[] textCache;

        TableColumnWriter(ResultPage page, int column) {
            this.page = page;
            this.column = column;
            vector = page.block().vectors().get(column);
            hasCasts = page.castValues().containsKey(column);
            textCache =
                    new TableCell[!hasCasts && vector instanceof Vector.Texts texts ? texts.dictionary().length : 0];
        }

        void print(int row) {
            if (hasCasts || vector.isNull(row) || vector.type() == ColumnType.BOOL) {
                printCell(toCell(page, column, row), column);
            } else if (vector instanceof Vector.Texts texts) {
                int code = texts.codes()[row];
                if (textCache[code] == null) {
                    textCache[code] = toCell(page, column, row);
                }
                printCell(textCache[code], column);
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

    private TableCell toCell(ResultPage page, int column, int row) {
        List<@Nullable Object> cast = page.castValues().get(column);
        Vector vector = page.block().vectors().get(column);
        Object value = cast == null ? vector.get(row) : cast.get(row - page.from());
        if (value == null) {
            return new TableCell(
                    "null",
                    cast == null && vector.type().numeric() && !vector.type().text());
        }
        if (cast == null && vector.type() == ColumnType.TIMESTAMP) {
            return new TableCell(iso ? Timestamps.formatUtc((Long) value) : times.format((Long) value), false);
        }
        return new TableCell(escapeControls(CastValues.text(value)), value instanceof Number);
    }

    /** Control characters would break the row, or be interpreted by the terminal. */
    private static String escapeControls(String text) {
        if (text.chars().noneMatch(Character::isISOControl)) {
            return text;
        }
        StringBuilder escaped = new StringBuilder();
        text.chars()
                .forEach(c -> escaped.append(
                        switch (c) {
                            case '\n' -> "\\n";
                            case '\r' -> "\\r";
                            case '\t' -> "\\t";
                            default ->
                                Character.isISOControl(c)
                                        ? String.format(Locale.ROOT, "\\x%02x", c)
                                        : Character.toString(c);
                        }));
        return escaped.toString();
    }

    private void bufferRow(TableCell[] cells) throws IOException {
        for (int column = 0; column < cells.length; column++) {
            int width = cells[column].width();
            widths[column] = Math.max(widths[column], Math.min(width, MAX_COLUMN_WIDTH));
            bufferedCharacters += width + Long.BYTES;
        }
        bufferedRows.add(cells);
        if (bufferedCharacters > MEASURED_CHARACTERS) {
            printHeaderAndBufferedRows();
        }
    }

    private void printHeaderAndBufferedRows() throws IOException {
        started = true;
        out.add("\n");
        StringBuilder headings = new StringBuilder();
        for (int column = 0; column < widths.length; column++) {
            String name = escapeControls(names.get(column));
            headings.append(name).append(" ".repeat(1 + Math.max(0, widths[column] - width(name))));
        }
        out.add(headings.toString().stripTrailing() + "\n");
        printRow(Arrays.stream(widths)
                .mapToObj(width -> new TableCell("-".repeat(width), false))
                .toArray(TableCell[]::new));
        for (TableCell[] cells : bufferedRows) {
            printRow(cells);
        }
        bufferedRows.clear();
    }

    private void printRow(TableCell[] cells) throws IOException {
        for (int column = 0; column < cells.length; column++) {
            printCell(cells[column], column);
        }
        endLine();
    }

    private void printCell(TableCell cell, int column) {
        int start = out.position();
        out.add(cell.text());
        pad(start, cell.width(), column, cell.number());
    }

    /** Pads the cell that was just printed. Numbers are right-aligned. */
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
        if (!bufferedRows.isEmpty()) {
            printHeaderAndBufferedRows();
        }
        out.add(started ? "" : JsonResultPrinter.EMPTY_RESULT);
        if (!statistics.isEmpty()) {
            out.add("\n{" + JsonResultPrinter.statisticsJson(statistics, "\n" + " ".repeat(16)) + "}\n");
        }
        out.flush();
    }

    private static int width(String text) {
        return text.codePointCount(0, text.length());
    }
}
