package tarn.csv.layout;

import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.decode.DecoderInput;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.csv.parse.CellPatterns;
import tarn.csv.parse.CsvLine;
import tarn.csv.parse.NumberShape;
import tarn.csv.parse.TextOpener;

/** Finds the separator under which a file is a table with a header. */
public final class SeparatorDetector {
    /** Excel's first line, which names the separator. */
    private static final Pattern HINT = Pattern.compile("(?i)\"?sep=(.)\"?[,;\t ]*(?=[\r\n]|$)");

    /** The earlier wins a tie: a comma is also a decimal mark, and stands in ordinary text. */
    private static final List<Character> CANDIDATES = List.of('\t', ';', ',', '|');

    private static final int HEAD_LENGTH = 8 << 10;
    private static final long SIGN_SCORE = 1 << 20;

    private SeparatorDetector() {}

    public static CsvSample sample(DecoderInput input, TextOpener text, CsvOptions options) throws IOException {
        String head = readHead(text);
        Matcher hint = HINT.matcher(head);
        boolean hinted =
                hint.lookingAt() && CsvOptions.canSeparate(hint.group(1).charAt(0));
        int skipped = Math.max(hinted ? 1 : 0, options.headerLine() - 1);
        Character given = options.separator();
        if (given != null || hinted) {
            return CsvSample.read(
                    input, text, given != null ? given : hint.group(1).charAt(0), skipped);
        }
        CsvSample commas = CsvSample.read(input, text, ',', skipped);
        CsvSample best = null;
        long bestScore = 0;
        for (char candidate : CANDIDATES) {
            if (candidate == ',' || head.indexOf(candidate) >= 0 || commas.width() == 1) {
                CsvSample sample = candidate == ',' ? commas : CsvSample.read(input, text, candidate, skipped);
                long score = score(sample, options);
                if (score > bestScore) {
                    best = sample;
                    bestScore = score;
                }
            }
        }
        if (best == null || (best.separator() == ',' && bestScore < SIGN_SCORE)) {
            CsvSample oneColumn = oneColumnOfNumbers(input, text, commas, skipped, options);
            if (oneColumn != null) {
                return oneColumn;
            }
        }
        if (best == null && looksSpaceSeparated(commas.rows())) {
            throw new TarnException(
                    ErrorCode.BAD_DATA,
                    "The file has no comma, semicolon or tab, and "
                            + commas.rows().get(1).describe(' ')
                            + " may be several cells. Give separator=space, or separator=comma if it is one column.");
        }
        return best != null ? best : new CsvSample(',', commas.rows(), 1, commas.rowLength(), commas.brokenLine());
    }

    /** Whether the first line has several words, and each later one has several with a number last. */
    private static boolean looksSpaceSeparated(List<CsvLine> rows) {
        return rows.size() > 1
                && rows.get(0).label().contains(" ")
                && rows.stream().skip(1).map(CsvLine::label).allMatch(text -> {
                    int space = text.lastIndexOf(' ');
                    return space > 0
                            && !NumberShape.of(text).isNumber()
                            && NumberShape.of(text.substring(space + 1)).isNumber();
                });
    }

    public static boolean isHint(String line) {
        return HINT.matcher(line).lookingAt();
    }

    /** The rows that fit the table, and far more for each sign of a good header. 0 if most rows stay whole. */
    private static long score(CsvSample sample, CsvOptions options) {
        List<CsvLine> table =
                sample.rows().stream().dropWhile(row -> row.width() == 1).toList();
        long divided = table.stream().filter(row -> row.width() > 1).count();
        if (divided == 0) {
            return 0;
        }
        // One column of text may hold a separator here and there.
        if (table.size() < sample.rows().size()
                && (divided == 1 || divided * 2 < table.size())
                && table.get(0).count(CellPatterns::isTimeName) == 0) {
            return 0;
        }
        return headerSigns(sample, options) * SIGN_SCORE
                + table.stream().filter(row -> row.width() == sample.width()).count();
    }

    private static long headerSigns(CsvSample sample, CsvOptions options) {
        if (options.hasNoHeader()) {
            return options.columns().size() > 1
                            && fits(sample, options.columns().size())
                    ? 1
                    : 0;
        }
        HeaderFinder finder = new HeaderFinder(sample, options);
        CsvLine header = finder.find().orElse(null);
        if (header == null || header.width() == 1 || !fits(sample, header.width())) {
            return 0;
        }
        int position = sample.rows().indexOf(header);
        long signs = Stream.of(
                        sample.brokenLine() == 0 || sample.brokenLine() > header.number(),
                        sample.rows().stream().skip(position + 1L).limit(1).allMatch(row -> row.width() > 1),
                        finder.alternativeHeader().isEmpty(),
                        finder.valuesBelow(header).isPresent(),
                        header.count(CellPatterns::isTimeName) > 0)
                .filter(Boolean::booleanValue)
                .count();
        // Needing no titles only breaks a tie.
        return 2 * signs + (position == 0 ? 2 : 1);
    }

    private static boolean fits(CsvSample sample, int width) {
        return sample.usualRows().stream().anyMatch(row -> row.cells().size() <= width);
    }

    /** A single column with decimal commas has no separator to show, and looks like two under too short a header. */
    private static @Nullable CsvSample oneColumnOfNumbers(
            DecoderInput input, TextOpener text, CsvSample commas, int skipped, CsvOptions options) throws IOException {
        boolean namesOneColumn = options.hasNoHeader()
                ? options.columns().size() == 1
                : !commas.rows().isEmpty() && commas.rows().get(0).width() == 1;
        if (commas.width() == 1 || !namesOneColumn) {
            return null;
        }
        CsvSample whole = CsvSample.read(input, text, ';', skipped);
        boolean numbers = whole.width() == 1
                && whole.rows().stream()
                        .skip(1)
                        .allMatch(row -> row.label().indexOf(',') < 0
                                || NumberShape.of(row.label()).isNumber());
        return numbers ? whole : null;
    }

    private static String readHead(TextOpener text) throws IOException {
        char[] head = new char[HEAD_LENGTH];
        int length = 0;
        try (Reader in = text.open()) {
            for (int count = 0; count >= 0 && length < head.length; length += Math.max(0, count)) {
                count = in.read(head, length, head.length - length);
            }
        }
        return new String(head, 0, length);
    }
}
