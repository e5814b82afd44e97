package tarn.query.engine.command;

import java.util.ArrayList;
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
        // A plain view may name the tables and columns of databases that a confined caller may not use.
        List<List<String>> rows = new ArrayList<>();
        views.queries()
                .forEach((name, query) ->
                        rows.add(List.of(name.dbms(), name.table(), caller.confined() ? "" : query, "false", "")));
        views.materialized()
                .all()
                .forEach(view -> rows.add(List.of(view.dbms(), view.name(), view.query(), "true", view.retention())));
        rows.removeIf(row -> !only.map(row.get(0)::equals).orElse(caller.sees(row.get(0))));
        rows.sort(Comparator.comparing(row -> row.get(0) + "." + row.get(1)));
        return options.show(new Reply.Table(List.of("Database", "View", "Query", "Materialized", "Retention"), rows));
    }
}
