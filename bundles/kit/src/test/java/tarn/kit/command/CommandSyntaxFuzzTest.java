package tarn.kit.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.error.TarnException;
import tarn.kit.Options;
import tarn.kit.json.BringExpression;
import tarn.kit.json.Json;
import tarn.kit.testing.FakeVariables;

/** Any text is read, or refused as the caller's mistake. The build replays the inputs; JAZZER_FUZZ=1 seeks new ones. */
class CommandSyntaxFuzzTest {
    private final FakeVariables variables = new FakeVariables();

    @ValueSource(
            strings = {
                "where dbms = plant and time=2 seconds and volume=10KB and n=3 and flag=true",
                "topic=(name=a and column.t=\"bring [t]\" and x=(type=str)) and policy={\"a\": [1, \"\\\"\"]} and dir=!home/x"
            })
    @FuzzTest(maxDuration = "60s")
    void wordsAndOptions(@Nullable String text) {
        String line = Objects.requireNonNullElse(text, "");
        variables.set("home", "/a b");
        assertEquals(List.of(line), CommandTokenizer.values(CommandTokenizer.quote(line), variables));
        readOrRefused(() -> CommandTokenizer.values(line, variables));
        readOrRefused(() -> {
            Options options = Options.parse(line, variables);
            for (Options.Option option : options.list()) {
                readOrRefused(() -> options.group(option));
                readOrRefused(() -> options.duration(option.key()));
                readOrRefused(() -> options.bytes(option.key()));
                readOrRefused(() -> options.number(option.key(), 0, 9));
                readOrRefused(() -> options.flag(option.key(), false));
            }
            options.allowing("dbms", "table");
        });
    }

    @ValueSource(strings = {"[site][area] _ [unit]", "[*][ip] : [*][port]", "[list][0][name] \"a b\" ['x y']"})
    @FuzzTest(maxDuration = "60s")
    void bring(@Nullable String text) {
        JsonNode message =
                Json.tree(Map.of("site", Map.of("area", "n"), "unit", 7, "list", List.of(Map.of("name", "x"))));
        readOrRefused(() -> assertNotNull(BringExpression.asText(
                BringExpression.parse(Objects.requireNonNullElse(text, "")).evaluate(message))));
    }

    private static void readOrRefused(Runnable reading) {
        try {
            reading.run();
        } catch (TarnException refusal) {
            assertEquals(400, refusal.code().httpStatus(), refusal.getMessage());
        }
    }
}
