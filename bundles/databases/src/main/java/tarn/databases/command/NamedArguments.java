package tarn.databases.command;

import java.util.List;
import java.util.Optional;
import tarn.api.command.Invocation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.Options;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.schema.IdentifierRules;

/** The arguments of a command of the form {@code [name] [where options]}. */
record NamedArguments(Optional<String> name, Options options) {
    static NamedArguments of(Invocation call) {
        List<CommandTokenizer.CommandWord> words = CommandTokenizer.split(call.arguments());
        if (words.isEmpty() || words.get(0).is("where") || words.get(0).text().contains("=")) {
            return new NamedArguments(Optional.empty(), Options.parse(call.arguments(), call.variables()));
        }
        return new NamedArguments(
                Optional.of(CommandTokenizer.value(words.get(0).text(), call.variables())),
                Options.parse(call.arguments().substring(words.get(0).end()), call.variables()));
    }

    /** The database that the option {@code dbms} names. It fails unless the caller may use that database. */
    static String databaseOption(Invocation call, Options options) {
        return call.caller().checkDatabase(IdentifierRules.database(options.require("dbms")));
    }

    String database() {
        return IdentifierRules.database(requireName("database"));
    }

    String table() {
        return IdentifierRules.table(requireName("table"));
    }

    private String requireName(String kind) {
        return name.orElseThrow(() -> new TarnException(
                ErrorCode.BAD_SYNTAX, "The " + kind + " name is missing. Put it before the word 'where'."));
    }
}
