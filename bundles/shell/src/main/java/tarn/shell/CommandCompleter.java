package tarn.shell;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tab completion of command phrases, Gogo commands and dictionary keys. */
final class CommandCompleter {
    private static final Pattern RUN_CLIENT = Pattern.compile("^run client ?\\(.*?\\) ");

    private CommandCompleter() {}

    /**
     * Returns the candidates for the word being typed. The line reader filters them by that word.
     *
     * @param before the text before that word
     */
    static List<String> candidates(String before, String word, ShellSession session) {
        if (word.startsWith("!")) {
            String marks = word.startsWith("!!") ? "!!" : "!";
            return session.dictionary().keySet().stream()
                    .map(key -> marks + key)
                    .toList();
        }
        String typed =
                before.toLowerCase(Locale.ROOT).replaceFirst("^[\\s<]+", "").replaceAll("\\s+", " ");
        String prefix = RUN_CLIENT.matcher(typed).replaceFirst("").replaceFirst("^help ", "");
        Stream<String> gogo = session.gogoCommands().stream().map(name -> name.replaceFirst("^felix:", ""));
        return Stream.of(
                        session.phrases().stream(),
                        Stream.of("run client"),
                        typed.isEmpty() ? gogo : Stream.<String>empty())
                .flatMap(phrases -> phrases)
                .filter(phrase -> phrase.startsWith(prefix))
                .map(phrase -> phrase.substring(prefix.length()).split(" ", 2)[0])
                .distinct()
                .toList();
    }
}
