package tarn.node.dispatch;

import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the longest phrase that a line begins with, ignoring case and spacing. */
final class PhraseMatcher<T> {
    private final Map<String, T> byPhrase;

    /** The leading words of every longer phrase. Matching stops as soon as the words read are not among these. */
    private final Set<String> prefixes = new HashSet<>();

    PhraseMatcher(Map<String, T> byPhrase) {
        this.byPhrase = Map.copyOf(byPhrase);
        for (String phrase : byPhrase.keySet()) {
            for (int space = phrase.indexOf(' '); space >= 0; space = phrase.indexOf(' ', space + 1)) {
                prefixes.add(phrase.substring(0, space));
            }
        }
    }

    Optional<PhraseMatch<T>> match(String line) {
        PhraseMatch<T> longest = null;
        String phrase = "";
        int at = 0;
        for (int words = 0; (words == 0 || prefixes.contains(phrase)) && at < line.length(); words++) {
            int end = at;
            while (end < line.length() && !Character.isWhitespace(line.charAt(end))) {
                end++;
            }
            String word = line.substring(at, end).toLowerCase(Locale.ROOT);
            phrase = words == 0 ? word : phrase + " " + word;
            at = end;
            while (at < line.length() && Character.isWhitespace(line.charAt(at))) {
                at++;
            }
            T value = byPhrase.get(phrase);
            if (value != null) {
                longest = new PhraseMatch<>(phrase, value, line.substring(at));
            }
        }
        return Optional.ofNullable(longest);
    }

    record PhraseMatch<T>(String phrase, T value, String arguments) {}
}
