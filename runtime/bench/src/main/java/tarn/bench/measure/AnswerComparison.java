package tarn.bench.measure;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks that two engines gave the same rows, in any order. */
public final class AnswerComparison {
    private static final Pattern TIME = Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)[ T](\\d\\d:\\d\\d:\\d\\d)\\.?(\\d*)Z?");
    private static final double TOLERANCE = 1e-9;

    private AnswerComparison() {}

    /** A cell as it is compared: a Double, or text with times in one spelling. */
    public static Object cell(@Nullable Object value) {
        if (value instanceof Number number) {
            return number.doubleValue();
        }
        String text = String.valueOf(value);
        if (text.isEmpty() || !Character.isDigit(text.charAt(0))) {
            return text;
        }
        Matcher time = TIME.matcher(text);
        return time.matches()
                ? time.group(1) + " " + time.group(2) + "." + (time.group(3) + "000000").substring(0, 6)
                : text;
    }

    /** The rows of a JSON list of objects or of lists. */
    public static List<List<Object>> rows(JsonNode list) {
        return list.valueStream()
                .map(row -> row.valueStream()
                        .map(value -> cell(value.isNumber() ? value.numberValue() : value.asText()))
                        .toList())
                .toList();
    }

    public static void requireSame(String what, List<List<Object>> one, List<List<Object>> other) {
        if (one.size() != other.size() || one.isEmpty()) {
            throw new IllegalStateException(
                    what + ": one engine gave " + one.size() + " rows, and the other " + other.size());
        }
        if (one.equals(other)) {
            return;
        }
        List<List<Object>> ours = one.stream().sorted(AnswerComparison::compare).toList();
        List<List<Object>> theirs =
                other.stream().sorted(AnswerComparison::compare).toList();
        for (int i = 0; i < ours.size(); i++) {
            if (compare(ours.get(i), theirs.get(i)) != 0) {
                throw new IllegalStateException(
                        what + ": one engine gave " + ours.get(i) + ", and the other " + theirs.get(i));
            }
        }
    }

    private static int compare(List<Object> a, List<Object> b) {
        int order = Integer.compare(a.size(), b.size());
        for (int i = 0; order == 0 && i < a.size(); i++) {
            if (a.get(i) instanceof Double x && b.get(i) instanceof Double y) {
                order = Math.abs(x - y) <= TOLERANCE * Math.max(1, Math.abs(x)) ? 0 : Double.compare(x, y);
            } else {
                order = a.get(i).toString().compareTo(b.get(i).toString());
            }
        }
        return order;
    }
}
