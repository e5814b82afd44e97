package tarn.csv.layout;

import java.io.IOException;
import java.io.StringReader;
import java.util.stream.IntStream;
import tarn.api.decode.DecoderInput;
import tarn.csv.parse.CellPatterns;
import tarn.csv.parse.CsvLine;

/** Tells more rows of a logger's file from a new file of the same name. */
public final class ContinuationDetector {
    private ContinuationDetector() {}

    public static boolean continues(DecoderInput piece, String preamble) throws IOException {
        CsvOptions options = CsvOptions.of(piece.options());
        CsvSample earlier = SeparatorDetector.sample(piece, () -> new StringReader(preamble), options);
        CsvSample sample = SeparatorDetector.sample(piece, piece::openText, options);
        HeaderFinder finder = new HeaderFinder(sample, options);
        CsvLine header = finder.find().orElse(null);
        if (header == null || earlier.rows().isEmpty()) {
            return true;
        } else if (header.sharesNamesWith(earlier.rows().get(0))) {
            return false;
        } else if (header.hasValue() || header.width() < Math.min(2, earlier.width())) {
            return true;
        }
        // Rows of words can only be told from another header by the values below them, or by another separator.
        CsvLine values = finder.valuesBelow(header).orElse(null);
        if (values == null) {
            return (sample.separator() == earlier.separator() || header.width() == 1)
                    && header.count(CellPatterns::isTimeName) == 0;
        }
        return header.count(CellPatterns::isUnit) == header.filled()
                || values.count(CellPatterns::isValue) > namedValues(header, values);
    }

    private static long namedValues(CsvLine header, CsvLine values) {
        return IntStream.range(0, header.width())
                .filter(column ->
                        CellPatterns.isValue(values.cell(column)) && !CellPatterns.isMissing(header.cell(column)))
                .count();
    }
}
