package tarn.intake.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.node.Launch;
import tarn.intake.IntakeFixture;
import tarn.intake.body.ByteArrayBody;

/** JSON as devices and loggers write it, with ` for ". The build replays the inputs; JAZZER_FUZZ=1 seeks new ones. */
class DeviceJsonFuzzTest {
    private static final JsonParserConfig STRICT = JsonParserConfig.defaults(new Launch(key -> null).limits());

    @ParameterizedTest
    @ValueSource(strings = {"nan", "-nan", "NAN", "NaN", "inf", "-inf", "+Inf", "INF", "Infinity", "-infinity"})
    void aNonFiniteNumberKeepsItsSpellingWhereverTheBuffersEnd(String word) throws IOException {
        String row = "{`a`:" + word + ",`b`:[" + word + ",1.5],`nan`:`inf,`}\n";
        String body = row.repeat(4_099);
        assertEquals(body, copy(STRICT.lenient(), body));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{`v`:nano}", "{`v`:banana}", "{`v`:1nan}", "{`v`:--inf}", "{`v`:\0 1}", "{`v`:\uFEFF1}"})
    void otherWordsAreStillErrors(String body) throws IOException {
        assertTrue(STRICT.findError(IntakeFixture.bytes(body)).contains("not valid JSON"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{`unit`:`°C`}", "{`humidité`:1}", "{`v`:`é`}"})
    void bytesThatAreNotUtf8GetAdvice(String body) throws IOException {
        assertTrue(STRICT.findError(body.replace('`', '"').getBytes(ISO_8859_1)).contains("'encoding'"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{`v`:", "{`v`:1,`w`:{", "{`v`:[1,", "rebooting", "{`v`:`ab{`v`:2}", "{`v`:1,}"})
    void aBrokenLineIsSeparatedWhereverItIs(String broken) throws IOException {
        for (int position = 0; position < 3; position++) {
            List<String> lines = new ArrayList<>(List.of("{`v`:1}", "{`v`:nan},\r"));
            lines.add(position, broken);
            assertEquals(List.of("{`v`:1}\n{`v`:nan},\r\n", broken + "\n"), separate(String.join("\n", lines)));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[\n{`v`:1},\n{`v`:,}\n]",
                "[{`v`:1},\n{`v`:2},\n{`v`:",
                "{\n  `list`: [\n    {`v`:1}\n  ],,\n}",
                "{`list`:[\n{`v`:1},\n{`v`:2}",
                "{`list`:[\n{`v`:1}\n],}",
                "{\n`a`:1,\n`b`:\n",
                "nothing\nhere"
            })
    void theLinesOfABrokenDocumentAreNotRows(String document) throws IOException {
        assertEquals(List.of(), separate(document));
    }

    @ValueSource(
            strings = {
                "{`a`:nan,`b`:`\\`nan`},\0\uFEFF[{`c`:-inf}]",
                "{`a`:1e+5,`b`:null}\n[true,NaN,`é`]",
                "{`v`:1}\n{`v`\n7"
            })
    @FuzzTest(maxDuration = "60s")
    void leniencyChangesNoValidJson(@Nullable String text) throws IOException {
        // Leading NULs would make the strict parser read UTF-16.
        String body = "    " + Objects.requireNonNullElse(text, "");
        String strict;
        try {
            strict = copy(STRICT, body);
        } catch (JsonProcessingException invalid) {
            assertNotNull(STRICT.findError(IntakeFixture.bytes(body)));
            return;
        }
        assertEquals(strict, copy(STRICT.lenient(), body));
    }

    @ValueSource(strings = {"{`v`:1}\n{`v`\n\n{`v`:inf}", "[\n{`v`:1}\n", "\0\0{`v`:1}\r\n}\n[1]"})
    @FuzzTest(maxDuration = "60s")
    void separatingLosesNoLineAndLeavesValidJson(@Nullable String text) throws IOException {
        String body = new String(IntakeFixture.bytes(Objects.requireNonNullElse(text, "")), UTF_8).replace('"', '`');
        List<String> parts = separate(body);
        if (!parts.isEmpty()) {
            assertEquals(Optional.empty(), STRICT.lenient().findLineError(IntakeFixture.bytes(parts.get(0))));
            assertEquals(visibleCharacters(body), visibleCharacters(parts.get(0) + parts.get(1)));
        }
    }

    private static List<Integer> visibleCharacters(String text) {
        return text.chars()
                .filter(character -> character > ' ' && character != 0xFEFF)
                .sorted()
                .boxed()
                .toList();
    }

    /** The valid lines and the broken ones; nothing if the text is not JSON lines. */
    private static List<String> separate(String text) throws IOException {
        ByteArrayOutputStream valid = new ByteArrayOutputStream();
        StringWriter broken = new StringWriter();
        return BrokenJsonLines.separate(
                        new ByteArrayBody(IntakeFixture.bytes(text)),
                        STRICT,
                        valid,
                        (reason, line) -> line.writeTo(broken))
                ? List.of(
                        valid.toString(UTF_8).replace('"', '`'),
                        broken.toString().replace('"', '`'))
                : List.of();
    }

    private static String copy(JsonParserConfig config, String json) throws IOException {
        StringWriter lines = new StringWriter();
        try (JsonRowCursor rows = config.open(new ByteArrayInputStream(IntakeFixture.bytes(json)))) {
            while (rows.next()) {
                JsonValueWriter.asLine(out -> JsonValueWriter.copy(rows.parser(), out))
                        .writeTo(lines);
            }
        }
        return lines.toString().replace('"', '`');
    }
}
