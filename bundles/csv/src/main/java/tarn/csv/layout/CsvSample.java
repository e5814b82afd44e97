package tarn.csv.layout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tarn.api.decode.DecoderInput;
import tarn.csv.parse.CsvCursor;
import tarn.csv.parse.CsvLine;
import tarn.csv.parse.RecordFramer;
import tarn.csv.parse.TextOpener;

/**
 * The beginning of a file, as one separator divides it.
 *
 * @param rows without the empty and the broken ones
 * @param width the usual number of cells in the last rows, which lie below any titles
 * @param rowLength the mean number of characters in a row
 * @param brokenLine the first line with a stray quote; 0 if there is none
 */
public record CsvSample(char separator, List<CsvLine> rows, int width, long rowLength, long brokenLine) {
    private static final int MAX_ROWS = 128;
    private static final int MAX_LENGTH = 256 << 10;
    private static final int MIN_ROWS = 4;
    private static final int LAST_ROWS = 9;

    /** Reads the rows that follow a number of lines. */
    static CsvSample read(DecoderInput input, TextOpener text, char separator, int skippedLines) throws IOException {
        List<CsvLine> rows = new ArrayList<>();
        long brokenLine = 0;
        try (CsvCursor cursor = new CsvCursor(input, text, separator)) {
            RecordFramer framer = cursor.framer();
            while (rows.size() < MAX_ROWS
                    && (rows.size() < MIN_ROWS || framer.offset() < MAX_LENGTH)
                    && cursor.next(input.limits().columns())) {
                if (framer.line() > skippedLines && cursor.cells().span() > 0) {
                    rows.add(cursor.toLine());
                } else if (framer.line() > skippedLines && framer.fault() != RecordFramer.FramingFault.NONE) {
                    brokenLine = brokenLine == 0 ? framer.line() : brokenLine;
                    // Broken lines count as rows, or a file of nothing else would be read to its end.
                    if (framer.line() - brokenLine > MAX_ROWS && !rows.isEmpty()) {
                        break;
                    }
                }
            }
            return new CsvSample(separator, rows, usualWidth(rows), framer.offset() / (rows.size() + 1), brokenLine);
        }
    }

    /** The last rows that are as wide as the table. */
    List<CsvLine> usualRows() {
        return last(rows.stream().filter(row -> row.width() == width).toList());
    }

    /** Wide rows outweigh narrow ones, so that many lines of {@code key,value} lose to a short table. */
    private static int usualWidth(List<CsvLine> rows) {
        Map<Integer, Integer> counts = new HashMap<>();
        last(rows.stream().filter(row -> row.width() > 1).toList())
                .forEach(row -> counts.merge(row.width(), 1, Integer::sum));
        return counts.keySet().stream()
                .max(Comparator.<Integer>comparingLong(width -> (counts.getOrDefault(width, 0) - 1L) * width)
                        .thenComparing(Comparator.naturalOrder()))
                .orElse(1);
    }

    private static List<CsvLine> last(List<CsvLine> rows) {
        return rows.subList(Math.max(0, rows.size() - LAST_ROWS), rows.size());
    }
}
