package tarn.api.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Finds the variables in a text of SQL. It knows how they are written, and nothing of SQL. */
@FunctionalInterface
public interface TemplateVariables {
    /**
     * The variable that starts at a position; null if there is none.
     *
     * @param quote the quote that the position is inside of, or 0
     */
    @Nullable
    VariableMatch variableAt(String text, int position, char quote);

    /** A variable's values, and the index after it. */
    record VariableMatch(List<String> values, int end) {
        private static final int MAX_TEXTS = 10_000;

        /** Continues each text with each value. The texts that are given may be changed. */
        public List<StringBuilder> appendTo(List<StringBuilder> texts) {
            if (values.size() == 1) {
                texts.forEach(text -> text.append(values.get(0)));
                return texts;
            }
            long count = (long) texts.size() * values.size();
            if (count == 0 || count > MAX_TEXTS) {
                throw new TarnException(
                        ErrorCode.BAD_OPTION, "A field's variables must give from 1 to " + MAX_TEXTS + " values.");
            }
            return texts.stream()
                    .flatMap(text -> values.stream().map(value -> new StringBuilder(text).append(value)))
                    .toList();
        }
    }
}
