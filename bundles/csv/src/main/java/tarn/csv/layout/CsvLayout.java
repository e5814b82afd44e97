package tarn.csv.layout;

import java.util.List;
import java.util.Optional;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.csv.parse.CellPatterns;
import tarn.csv.parse.CsvLine;

/**
 * Where a file's header and rows are.
 *
 * @param header its number is 0 if only the options give the names
 * @param firstRowLine the line after the header and its units
 */
public record CsvLayout(CsvSample sample, CsvOptions options, CsvLine header, long firstRowLine) {
    private static final int MAX_UNIT_LINES = 3;

    public static CsvLayout of(CsvSample sample, CsvOptions options) {
        if (options.hasNoHeader()) {
            return new CsvLayout(
                    sample,
                    options,
                    new CsvLine(0, options.columns(), options.columns().size()),
                    1);
        }
        HeaderFinder finder = new HeaderFinder(sample, options);
        CsvLine header = finder.find().orElseThrow(() -> noHeader(sample, options));
        Optional<CsvLine> alternative = finder.alternativeHeader();
        if (alternative.isPresent()) {
            throw refusal("Either " + header.describe(sample.separator()) + " or "
                    + alternative.get().describe(sample.separator())
                    + " could be the header. Give its number in the option header_line.");
        } else if (isBelowBrokenLine(header, sample) && options.headerLine() == 0) {
            throw noHeader(sample, options);
        }
        long lastLine = sample.rows().stream()
                .filter(row -> row.number() > header.number())
                .limit(MAX_UNIT_LINES)
                .takeWhile(row -> finder.isUnits(row, header))
                .filter(row -> sample.brokenLine() < header.number() || row.number() < sample.brokenLine())
                .mapToLong(CsvLine::number)
                .max()
                .orElse(header.number());
        return new CsvLayout(sample, options, header, lastLine + 1);
    }

    public char separator() {
        return sample.separator();
    }

    /** The rows of the sample that can load. */
    public List<CsvLine> sampledRows() {
        return sample.rows().stream()
                .filter(row -> row.number() >= firstRowLine && row.cells().size() <= header.width())
                .toList();
    }

    /** The broken line may be the header, and then a row of words would be taken for it. */
    private static boolean isBelowBrokenLine(CsvLine header, CsvSample sample) {
        return sample.brokenLine() > 0
                && sample.brokenLine() < header.number()
                && header.count(CellPatterns::isTimeName) == 0;
    }

    private static TarnException noHeader(CsvSample sample, CsvOptions options) {
        if (options.headerLine() > 0) {
            return refusal("The option header_line is " + options.headerLine()
                    + ", but that line holds no names. Give the number of the line that does.");
        }
        CsvLine first =
                sample.rows().stream().filter(CsvLine::hasValue).findFirst().orElse(null);
        if (first == null || (sample.brokenLine() > 0 && sample.brokenLine() < first.number())) {
            return refusal("The header cannot be read: a quote in line " + sample.brokenLine()
                    + " is not closed. Close it, or give the header's line in the option header_line.");
        }
        return refusal("The file has no header: " + first.describe(sample.separator())
                + " holds values, and no line above it names them. Name the columns in the option columns, as in"
                + " columns = timestamp,flow. If that line is the header, give header_line = " + first.number() + ".");
    }

    private static TarnException refusal(String message) {
        return new TarnException(ErrorCode.BAD_DATA, message + " Nothing was stored.");
    }
}
