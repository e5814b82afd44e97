package tarn.node;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;

/** The commands of one set of providers. */
final class CommandIndex {
    private final List<Commands> providers;
    private final Phrases<Entry> phrases;
    private final List<Help> help;

    CommandIndex(List<Commands> providers) {
        this.providers = providers;
        Map<String, Entry> entries = new TreeMap<>();
        for (Commands provider : providers) {
            for (Command command : provider.commands()) {
                entries.putIfAbsent(command.help().phrase(), new Entry(command.help(), provider));
            }
        }
        phrases = new Phrases<>(entries);
        help = entries.values().stream().map(Entry::help).toList();
    }

    @SuppressWarnings("ReferenceEquality") // The switchboard hands out the same list until a provider changes.
    boolean isOf(List<Commands> current) {
        return providers == current;
    }

    Optional<Phrases.Match<Entry>> match(String line) {
        return phrases.match(line);
    }

    List<Help> help() {
        return help;
    }

    record Entry(Help help, Commands provider) {}
}
