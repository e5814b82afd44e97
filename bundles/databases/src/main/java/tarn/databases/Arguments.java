package tarn.databases;

import java.util.List;
import java.util.Optional;
import tarn.api.command.Invocation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.Names;
import tarn.kit.Options;
import tarn.kit.Words;

/** A command's {@code [name] [where options]}. */
record Arguments(Optional<String> name, Options options) {
    static Arguments of(Invocation call) {
        List<Words.Word> words = Words.split(call.arguments());
        if (words.isEmpty() || words.get(0).is("where") || words.get(0).text().contains("=")) {
            return new Arguments(Optional.empty(), Options.parse(call.arguments(), call.variables()));
        }
        return new Arguments(
                Optional.of(Words.value(words.get(0).text(), call.variables())),
                Options.parse(call.arguments().substring(words.get(0).end()), call.variables()));
    }

    String database() {
        return Names.database(named("database"));
    }

    String table() {
        return Names.table(named("table"));
    }

    private String named(String what) {
        return name.orElseThrow(() -> new TarnException(
                ErrorCode.BAD_SYNTAX, "The " + what + " name is missing. Put it before the word 'where'."));
    }
}
