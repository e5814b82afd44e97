package tarn.api.command;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a command returns. The dispatcher prints it. */
public sealed interface Reply {
    /** Nothing to say, or the command has streamed its reply to the request's {@link Output}. */
    Reply DONE = new Done();

    /** See {@link #DONE}. */
    record Done() implements Reply {}

    /** Plain text. */
    record Text(String text) implements Reply {}

    /** Maps, lists, strings, numbers, booleans, nulls and records, printed as JSON. */
    record Json(Object value) implements Reply {}

    /** A text table. Numbers are aligned to the right, and a null cell is blank. */
    record Table(List<String> titles, List<? extends List<? extends @Nullable Object>> rows) implements Reply {
        /** The table as {@code format=json} shows it by default: an object per row, keyed by the titles. */
        public Json asJson() {
            List<Map<String, @Nullable Object>> objects = new ArrayList<>();
            for (List<? extends @Nullable Object> row : rows) {
                Map<String, @Nullable Object> object = new LinkedHashMap<>();
                for (int i = 0; i < titles.size(); i++) {
                    object.put(titles.get(i), row.get(i));
                }
                objects.add(object);
            }
            return new Json(objects);
        }
    }

    /** Several replies, one under another. */
    record Sections(List<Reply> parts) implements Reply {}
}
