package tarn.query.engine.command;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import tarn.api.command.Caller;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.kit.Options;
import tarn.kit.schema.IdentifierRules;
import tarn.query.engine.catalog.ViewCatalog;

/** The command {@code get views}. */
public record ViewListCommand(ViewCatalog views) {
    public static final Help HELP = Help.reads(
                    "get views",
                    "[where dbms = [name|*]] [and format = json]",
                    "Lists the network's views and their queries.",
                    "get views where dbms = plant")
            .confining();

    public Reply run(Invocation call) {
        Options options = Options.of(call, "dbms", "format");
        Caller caller = call.caller();
        Optional<String> only = IdentifierRules.databaseFilter(options, caller);
        // A query may name the tables and columns of databases that a confined caller may not use.
        List<List<String>> rows = views.queries().entrySet().stream()
                .filter(view -> only.map(view.getKey().dbms()::equals)
                        .orElse(caller.sees(view.getKey().dbms())))
                .sorted(Comparator.comparing(view -> view.getKey().toString()))
                .map(view ->
                        List.of(view.getKey().dbms(), view.getKey().table(), caller.confined() ? "" : view.getValue()))
                .toList();
        return options.show(new Reply.Table(List.of("Database", "View", "Query"), rows));
    }
}
