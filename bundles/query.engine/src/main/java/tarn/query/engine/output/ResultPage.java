package tarn.query.engine.output;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Vector;

/**
 * Rows {@code from} (inclusive) to {@code to} (exclusive) of one block of a result.
 *
 * @param castValues the values of the columns that have casts, by position. Each list starts at row {@code from}.
 */
public record ResultPage(Block block, int from, int to, Map<Integer, List<@Nullable Object>> castValues) {
    static final int LONG_TEXT = 64 << 10;

    public int rows() {
        return to - from;
    }

    /** Whether a text is so long that it is flushed while being printed. Only the reply's own thread may do that. */
    boolean hasLongText() {
        return block.vectors().stream().anyMatch(ResultPage::hasLongText)
                || castValues.values().stream().flatMap(List::stream).anyMatch(ResultPage::isLongText);
    }

    static boolean hasLongText(Vector vector) {
        if (vector instanceof Vector.Texts texts) {
            for (String text : texts.dictionary()) {
                if (isLongText(text)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean isLongText(@Nullable Object value) {
        return value instanceof String text && text.length() > LONG_TEXT;
    }
}
