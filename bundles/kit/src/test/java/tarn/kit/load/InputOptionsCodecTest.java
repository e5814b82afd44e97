package tarn.kit.load;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.decode.InputOptions;
import tarn.api.error.TarnException;

class InputOptionsCodecTest {
    private static final Set<String> KNOWN = Set.of("time_format", "timezone");

    @ParameterizedTest
    @ValueSource(strings = {"%d.%m.%Y %H:%M", "+02:00", "../a,b=c*", "\t", "年"})
    void anyValueSurvivesAFileName(String value) {
        InputOptions input = new InputOptions("csv", Map.of("time_format", value, "timezone", "Europe/Berlin"));
        String options = InputOptionsCodec.toFileName(input);
        String name = "plant.t.dev=1.0.0" + options + ".csv";
        assertTrue(options.matches("[\\w%,=-]+"), options);
        assertEquals(input.values(), InputOptionsCodec.fromFileName(name, KNOWN));
        assertEquals("plant.t.dev=1.0.0.csv", InputOptionsCodec.withoutOptions(name, KNOWN));
        assertEquals(input, InputOptionsCodec.decode(InputOptionsCodec.encode(input)));
    }

    @Test
    void aUserMayWriteAnOptionAsASectionOfItsOwn() {
        assertEquals(Map.of("timezone", "+0200"), InputOptionsCodec.fromFileName("plant.t.timezone=+0200.csv", KNOWN));
        assertThrows(TarnException.class, () -> InputOptionsCodec.fromFileName("plant.t.time_format=%d.csv", KNOWN));
    }
}
