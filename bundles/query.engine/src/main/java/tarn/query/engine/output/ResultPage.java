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
    private static final int MIN_REPEATS_TO_CACHE = 8;

    public int rows() {
        return to - from;
    }

    /**
     * The size of a column's dictionary if its entries repeat enough for their printed form to be kept; otherwise 0.
     */
    int cacheableTexts(int column) {
        Vector vector = block.vectors().get(column);
        int entries =
                !castValues.containsKey(column) && vector instanceof Vector.Texts texts ? texts.dictionary().length : 0;
        return entries <= rows() / MIN_REPEATS_TO_CACHE && entries > 0 && !hasLongText(vector) ? entries : 0;
    }

    /** Whether a text is so long that it is flushed while being printed. Only the reply's own thread may do that. */
    boolean hasLongText() {
        return block.vectors().stream().anyMatch(ResultPage::hasLongText)
                || castValues.values().stream().flatMap(List::stream).anyMatch(ResultPage::isLongText);
    }

    private static boolean hasLongText(Vector vector) {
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
