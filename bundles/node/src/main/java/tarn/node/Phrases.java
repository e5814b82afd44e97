package tarn.node;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Finds the longest phrase that a line begins with, whatever its case and spacing. */
final class Phrases<T> {
    private final Map<String, T> byPhrase;
    private final int mostWords;

    Phrases(Map<String, T> byPhrase) {
        this.byPhrase = Map.copyOf(byPhrase);
        mostWords = byPhrase.keySet().stream()
                .mapToInt(phrase -> phrase.split(" ", -1).length)
                .max()
                .orElse(0);
    }

    Optional<Match<T>> match(String line) {
        Match<T> longest = null;
        String phrase = "";
        int at = 0;
        for (int words = 0; words < mostWords && at < line.length(); words++) {
            int end = at;
            while (end < line.length() && !Character.isWhitespace(line.charAt(end))) {
                end++;
            }
            phrase += (words == 0 ? "" : " ") + line.substring(at, end).toLowerCase(Locale.ROOT);
            at = end;
            while (at < line.length() && Character.isWhitespace(line.charAt(at))) {
                at++;
            }
            T value = byPhrase.get(phrase);
            if (value != null) {
                longest = new Match<>(phrase, value, line.substring(at));
            }
        }
        return Optional.ofNullable(longest);
    }

    record Match<T>(String phrase, T value, String arguments) {}
}
