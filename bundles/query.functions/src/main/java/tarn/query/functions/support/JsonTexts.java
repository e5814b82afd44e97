package tarn.query.functions.support;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.columns.function.RowKernels;

/** Writes JSON text, in which functions return arrays because arrays are stored so. */
public final class JsonTexts {
    private JsonTexts() {}

    public static String array(List<@Nullable String> texts, String function) {
        StringBuilder json = new StringBuilder("[");
        for (String text : texts) {
            json.append(json.length() > 1 ? "," : "");
            json.append(text == null ? "null" : quoted(text));
            RowKernels.checkLength(json.length(), function);
        }
        return json.append(']').toString();
    }

    public static String quoted(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }
}
