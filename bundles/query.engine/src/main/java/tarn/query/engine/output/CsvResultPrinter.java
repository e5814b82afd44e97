package tarn.query.engine.output;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.cast.CastValues;
import tarn.columns.time.Timestamps;
import tarn.kit.concurrent.ParallelRunner;

/**
 * Prints a line of headings and then the rows, quoted as in RFC 4180. Null is an empty cell, and an empty text is
 * {@code ""}. Text that a spreadsheet would run as a formula gets an apostrophe in front.
 */
final class CsvResultPrinter implements ResultPrinter {
    /** Spreadsheets also take the full-width forms of the signs. */
    private static final String FORMULA_STARTS = "=+-@＝＋－＠";

    private final PrintBuffer out;
    private final ZoneId zone;
    private final ParallelPagePrinter pages;

    CsvResultPrinter(List<String> names, ZoneId zone, PrintBuffer out, ParallelRunner printRunner) {
        this.out = out;
        this.zone = zone;
        this.pages = new ParallelPagePrinter(out, printRunner);
        out.add(names.stream().map(CsvResultPrinter::cell).collect(Collectors.joining(",", "", "\n")));
    }

    @Override
    public void print(ResultPage page) throws IOException {
        pages.print(page, page.from(), buffer -> new CsvRowWriter(page, buffer)::print);
    }

    @Override
    public void finish(Map<String, Object> statistics) throws IOException {
        out.flush();
    }

    private static String cell(String text) {
        String safe = isFormula(text) ? "'" + text : text;
        // Some spreadsheets split at semicolons or tabs, by the language that they are set to.
        boolean quoted = safe.isEmpty() || safe.chars().anyMatch(c -> c == ',' || c == '"' || c == ';' || c < ' ');
        return quoted ? '"' + safe.replace("\"", "\"\"") + '"' : safe;
    }

    private static boolean isFormula(String text) {
        String start = text.stripLeading();
        return text.startsWith("\t")
                || text.startsWith("\r")
                || (!start.isEmpty()
                        && FORMULA_STARTS.indexOf(start.charAt(0)) >= 0
                        && CastValues.asNumber(text).isEmpty());
    }

    /** Prints a page's rows into one buffer. Not thread-safe. */
    private final class CsvRowWriter {
        private final ResultPage page;
        private final PrintBuffer buffer;
        private final Vector[] vectors;
        private final Timestamps times = new Timestamps(zone);
        private final boolean iso = zone.equals(ZoneOffset.UTC);

        /** The printed dictionary entries of each column. Empty where entries seldom repeat. */
        private final byte[][][] printedTexts;

        CsvRowWriter(ResultPage page, PrintBuffer buffer) {
            this.page = page;
            this.buffer = buffer;
            vectors = page.block().vectors().toArray(Vector[]::new);
            printedTexts = new byte[vectors.length][][];
            Arrays.setAll(printedTexts, column -> new byte[page.cacheableTexts(column)][]);
        }

        void print(int row) {
            int start = buffer.position();
            for (int column = 0; column < vectors.length; column++) {
                if (column > 0) {
                    buffer.add(',');
                }
                List<@Nullable Object> cast =
                        page.castValues().isEmpty() ? null : page.castValues().get(column);
                if (cast != null) {
                    printCast(cast.get(row - page.from()));
                } else if (!vectors[column].isNull(row)) {
                    printValue(column, row);
                }
            }
            // Most readers skip an empty line, and would lose a row whose one value is null.
            if (buffer.position() == start) {
                buffer.add("\"\"");
            }
            buffer.add('\n');
        }

        private void printCast(@Nullable Object value) {
            if (value instanceof Double number) {
                buffer.addDouble(number);
            } else if (value != null) {
                buffer.add(cell(CastValues.text(value)));
            }
        }

        private void printValue(int column, int row) {
            Vector vector = vectors[column];
            if (vector instanceof Vector.Doubles doubles) {
                buffer.addDouble(doubles.values()[row]);
            } else if (vector instanceof Vector.Texts texts) {
                printText(texts, texts.codes()[row], printedTexts[column]);
            } else if (vector.type() == ColumnType.TIMESTAMP) {
                buffer.addTime(((Vector.Longs) vector).values()[row], times, iso);
            } else if (vector.type() == ColumnType.BOOL) {
                buffer.add(((Vector.Longs) vector).values()[row] == 0 ? "false" : "true");
            } else {
                buffer.addLong(((Vector.Longs) vector).values()[row]);
            }
        }

        private void printText(Vector.Texts texts, int code, byte[][] printed) {
            if (printed.length == 0) {
                buffer.add(cell(texts.dictionary()[code]));
                return;
            }
            if (printed[code] == null) {
                printed[code] = cell(texts.dictionary()[code]).getBytes(StandardCharsets.UTF_8);
            }
            buffer.add(printed[code]);
        }
    }
}
