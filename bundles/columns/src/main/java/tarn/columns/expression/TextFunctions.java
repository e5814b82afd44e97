package tarn.columns.expression;

import java.util.List;
import java.util.Locale;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Op;
import tarn.columns.function.RowKernels;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** Evaluates LOWER, UPPER, CONCAT and LIKE on text vectors. */
final class TextFunctions {
    private static final int NO_ESCAPE = -1;

    private TextFunctions() {}

    static Vector changeCase(Op op, Vector texts, int rows) {
        return VectorOps.mapTexts(
                (Vector.Texts) texts,
                rows,
                ColumnType.TEXT,
                text -> op == Op.LOWER ? text.toLowerCase(Locale.ROOT) : text.toUpperCase(Locale.ROOT));
    }

    static Vector concat(List<Vector> parts, int rows) {
        StringBuilder text = new StringBuilder();
        try (MemoryBudget.Reservation buffer = MemoryBudget.reserve()) {
            return RowKernels.map(ColumnType.TEXT, parts, rows, row -> {
                text.setLength(0);
                for (int part = 0; part < row.size(); part++) {
                    long needed = 2L * (text.length() + row.text(part).length());
                    if (needed > buffer.bytes()) {
                        buffer.grow(needed - buffer.bytes());
                    }
                    text.append(row.text(part));
                }
                return text.toString();
            });
        }
    }

    /** Takes the text, the pattern and optionally the escape character. */
    static Vector like(List<Vector> arguments, int rows) {
        VectorBuilder matches = new VectorBuilder(ColumnType.BOOL, rows);
        for (int row = 0; row < rows; row++) {
            if (anyNull(arguments, row)) {
                matches.addNull();
            } else {
                int escape = arguments.size() > 2 ? escapeCharacter(VectorOps.text(arguments.get(2), row)) : NO_ESCAPE;
                matches.add(like(VectorOps.text(arguments.get(0), row), VectorOps.text(arguments.get(1), row), escape));
            }
        }
        return matches.build();
    }

    private static int escapeCharacter(String text) {
        if (text.codePointCount(0, text.length()) != 1) {
            throw new TarnException(ErrorCode.SQL_FAILURE, "ESCAPE takes a single character, such as '!'.");
        }
        return text.codePointAt(0);
    }

    /** Backtracks only to the last %, so no pattern can take exponential time. */
    private static boolean like(String text, String pattern, int escape) {
        int at = 0;
        int patternAt = 0;
        int retryAt = 0;
        int afterPercent = -1;
        while (at < text.length() || patternAt < pattern.length()) {
            if (patternAt < pattern.length()) {
                int wanted = pattern.codePointAt(patternAt);
                patternAt += Character.charCount(wanted);
                boolean literal = wanted == escape;
                if (literal) {
                    if (patternAt == pattern.length()) {
                        return false;
                    }
                    wanted = pattern.codePointAt(patternAt);
                    patternAt += Character.charCount(wanted);
                } else if (wanted == '%') {
                    if (patternAt == pattern.length()) {
                        return true;
                    }
                    afterPercent = patternAt;
                    retryAt = at;
                    continue;
                }
                if (at == text.length()) {
                    return false;
                }
                int found = text.codePointAt(at);
                if ((wanted == '_' && !literal) || toLowerAscii(found) == toLowerAscii(wanted)) {
                    at += Character.charCount(found);
                    continue;
                }
            }
            if (afterPercent < 0) {
                return false;
            }
            retryAt += Character.charCount(text.codePointAt(retryAt));
            at = retryAt;
            patternAt = afterPercent;
        }
        return true;
    }

    private static int toLowerAscii(int codePoint) {
        return codePoint >= 'A' && codePoint <= 'Z' ? codePoint + ('a' - 'A') : codePoint;
    }

    private static boolean anyNull(List<Vector> vectors, int row) {
        for (Vector vector : vectors) {
            if (vector.isNull(row)) {
                return true;
            }
        }
        return false;
    }
}
