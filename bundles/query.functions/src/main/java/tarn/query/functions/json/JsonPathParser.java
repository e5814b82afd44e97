package tarn.query.functions.json;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import tarn.query.functions.support.FunctionErrors;

/** Reads paths such as {@code $.axes[0]."rms value"}. */
final class JsonPathParser {
    private static final Pattern STEP = Pattern.compile(
            "\\.\"([^\"]*)\"|\\.([^.\\[\\]\"*]+)|\\[(?:#(?=-))?(-?\\d{1,9})]|\\['([^']*)']|\\[\"([^\"]*)\"]");

    private JsonPathParser() {}

    /** The keys and indexes. */
    static List<String> parse(String path) {
        List<String> steps = new ArrayList<>();
        Matcher step = STEP.matcher(path);
        int at = 1;
        while (at < path.length() && step.region(at, path.length()).lookingAt()) {
            IntStream.rangeClosed(1, step.groupCount())
                    .mapToObj(step::group)
                    .filter(Objects::nonNull)
                    .forEach(steps::add);
            at = step.end();
        }
        if (!path.startsWith("$") || at < path.length()) {
            throw FunctionErrors.invalid(FunctionErrors.quote(path)
                    + " is not a JSON path. Write keys and indexes after a $, as in '$.axes[0].rms'.");
        }
        return steps;
    }
}
