package tarn.query.functions;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.function.FunctionLibrary;
import tarn.api.wiring.Switchboard;
import tarn.kit.Options;
import tarn.kit.command.SpellingSuggester;

/** {@code get functions}. */
@Component(immediate = true, service = Commands.class)
public final class FunctionsCommand implements Commands {
    private static final Help HELP = Help.reads(
                    "get functions",
                    "[where name = [function]] [and format = json]",
                    "Lists the SQL functions of this node, with those that installed bundles add.",
                    "get functions where name = time_bucket")
            .confining();

    private final Switchboard switchboard;

    @Activate
    public FunctionsCommand(@Reference Switchboard switchboard) {
        this.switchboard = switchboard;
    }

    @Override
    public List<Command> commands() {
        return List.of(new Command(HELP, this::list));
    }

    private Reply list(Invocation call) {
        Options options = Options.of(call, "name", "format");
        List<FunctionEntry> all = new ArrayList<>();
        switchboard
                .all(FunctionLibrary.class)
                .forEach(library -> library.lend(() -> all.addAll(FunctionEntry.listOf(library.functions()))));
        List<List<String>> rows =
                options.find("name").map(name -> named(name.toLowerCase(Locale.ROOT), all)).orElse(all).stream()
                        .map(entry -> List.of(
                                entry.help().subject(),
                                String.join("; ", entry.usages()),
                                entry.help().description(),
                                entry.help().example(),
                                entry.help().result()))
                        .toList();
        return options.show(new Reply.Table(List.of("subject", "usage", "description", "example", "result"), rows));
    }

    private static List<FunctionEntry> named(String name, List<FunctionEntry> all) {
        List<FunctionEntry> found =
                all.stream().filter(entry -> entry.names().contains(name)).toList();
        if (found.isEmpty()) {
            List<String> known =
                    all.stream().flatMap(entry -> entry.names().stream()).toList();
            throw new TarnException(
                    ErrorCode.NOT_FOUND,
                    "No library on this node has a function '" + name + "'." + SpellingSuggester.hint(name, known)
                            + " The manual's page on SQL has those that are part of the language, such as now() and the window functions.");
        }
        return found;
    }
}
