package tarn.node.dispatch;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import tarn.api.command.Help;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.command.SpellingSuggester;
import tarn.node.dispatch.PhraseMatcher.PhraseMatch;

/** Builds the error for a command that this node lacks. It names the missing bundle or suggests a spelling. */
public final class UnknownCommands {
    /** The commands of the bundles that a role may lack. They are listed here since an absent bundle registers none. */
    private static final PhraseMatcher<String> BUNDLE_BY_PHRASE = loadBundlePhrases();

    private static final int MAX_SUGGESTIONS = 12;

    private UnknownCommands() {}

    static Optional<PhraseMatch<String>> bundleOf(String line) {
        return BUNDLE_BY_PHRASE.match(line);
    }

    public static TarnException explain(String line, List<Help> installed) {
        Optional<PhraseMatch<String>> missingBundle = bundleOf(line);
        if (missingBundle.isPresent()) {
            return new TarnException(
                    ErrorCode.NOT_AVAILABLE,
                    ("'%s' is provided by the bundle %s, which is not running on this node. Send the command to a node"
                                    + " whose role has that bundle, or add it with 'bundle install'.")
                            .formatted(
                                    missingBundle.get().phrase(),
                                    missingBundle.get().value()));
        }
        List<String> words = Arrays.asList(line.toLowerCase(Locale.ROOT).split("\\s+", 5));
        // Only the opening words are repeated: the rest may hold a password.
        String typed = String.join(" ", words.subList(0, Math.min(words.size(), 3)));
        return new TarnException(
                ErrorCode.UNKNOWN_COMMAND,
                "Unknown command '%.80s'.%s Run 'help' for the list.".formatted(typed, suggest(words, installed)));
    }

    private static String suggest(List<String> words, List<Help> installed) {
        List<String> phrases = Stream.concat(installed.stream().map(Help::phrase), Stream.of("run client"))
                .toList();
        String longer = suggestByPrefix(String.join(" ", words), phrases);
        if (!longer.isEmpty()) {
            return longer;
        }
        for (int count = Math.min(words.size(), 4); count > 0; count--) {
            int length = count;
            List<String> sameLength = phrases.stream()
                    .filter(phrase -> phrase.split(" ", -1).length == length)
                    .toList();
            Optional<String> closest = SpellingSuggester.closest(String.join(" ", words.subList(0, count)), sameLength);
            if (closest.isPresent()) {
                return " Did you mean '" + closest.get() + "'?";
            }
        }
        return suggestByPrefix(words.get(0), phrases);
    }

    private static String suggestByPrefix(String words, List<String> phrases) {
        List<String> found = phrases.stream()
                .filter(phrase -> phrase.startsWith(words + " "))
                .toList();
        return found.isEmpty() || found.size() > MAX_SUGGESTIONS
                ? ""
                : " Commands that start this way: " + String.join(", ", found) + ".";
    }

    private static PhraseMatcher<String> loadBundlePhrases() {
        Properties phrasesByBundle = new Properties();
        try (InputStream list = UnknownCommands.class.getResourceAsStream("phrases.properties")) {
            phrasesByBundle.load(list);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        Map<String, String> bundles = new HashMap<>();
        for (String bundle : phrasesByBundle.stringPropertyNames()) {
            for (String phrase : phrasesByBundle.getProperty(bundle).split(",", -1)) {
                bundles.put(phrase.strip(), bundle);
            }
        }
        return new PhraseMatcher<>(bundles);
    }
}
