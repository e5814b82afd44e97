package tarn.query.functions.support;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.columns.function.RowKernels;

/** Writes the arrays that functions return, as JSON text, which is how arrays are stored. */
public final class JsonArrays {
    private JsonArrays() {}

    public static String of(List<@Nullable String> texts, String function) {
        StringBuilder json = new StringBuilder("[");
        for (String text : texts) {
            json.append(json.length() > 1 ? "," : "");
            if (text == null) {
                json.append("null");
            } else {
                JsonStringEncoder.getInstance().quoteAsString(text, json.append('"'));
                json.append('"');
            }
            RowKernels.checkLength(json.length(), function);
        }
        return json.append(']').toString();
    }
}
