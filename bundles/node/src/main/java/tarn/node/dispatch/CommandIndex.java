package tarn.node.dispatch;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.node.dispatch.PhraseMatcher.PhraseMatch;

/** Looks up commands by phrase. It is built from one list of providers, and replaced when that list changes. */
final class CommandIndex {
    private final List<Commands> providers;
    private final PhraseMatcher<IndexedCommand> phraseMatcher;
    private final List<Help> help;

    CommandIndex(List<Commands> providers) {
        this.providers = providers;
        Map<String, IndexedCommand> entries = new TreeMap<>();
        for (Commands provider : providers) {
            for (Command command : provider.commands()) {
                entries.putIfAbsent(command.help().phrase(), new IndexedCommand(command.help(), provider));
            }
        }
        phraseMatcher = new PhraseMatcher<>(entries);
        help = entries.values().stream().map(IndexedCommand::help).toList();
    }

    @SuppressWarnings("ReferenceEquality") // The switchboard hands out the same list until a provider changes.
    boolean isBuiltFrom(List<Commands> current) {
        return providers == current;
    }

    Optional<PhraseMatch<IndexedCommand>> match(String line) {
        return phraseMatcher.match(line);
    }

    List<Help> help() {
        return help;
    }

    record IndexedCommand(Help help, Commands provider) {}
}
