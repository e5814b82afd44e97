package tarn.influx.decode;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;

/** The decoder reads any text as the grammar does. The build replays the inputs; JAZZER_FUZZ=1 seeks new ones. */
class LineProtocolFuzzTest {
    private static final List<String> SEEDS = List.of(
            "cpu,cpu=cpu0,host=gw usage_idle=97.5,n=3i,big=18446744073709551615u,ok=t 1772359200000000000\ncpu,host=gw n=4i\n",
            "# export\r\nmy\\ room,a\\=b=c\\,d,unc=\\\\h\\s note=\"a \\\"b\\\" \\\\\",v=-1.5e+3 -1\r\n\r\n°C value=nan",
            "log,time=a,v=x s=\"one\ntwo v=2\n\",v=FALSE,timestamp=.5 1\nlog s=\"cut\nlog s=\"\",t=\" \" 2\n");

    private static final String SYNTAX = ",= \"\\\n\r\t#-+.eiutf09";

    static Stream<String> seeds() {
        return SEEDS.stream();
    }

    @MethodSource("seeds")
    @FuzzTest(maxDuration = "60s")
    void anyText(@Nullable String text) {
        check(Objects.requireNonNullElse(text, ""));
    }

    @Test
    void damagedSeeds() {
        SplittableRandom random = new SplittableRandom(15);
        for (int round = 0; round < 3_000; round++) {
            StringBuilder text = new StringBuilder(SEEDS.get(round % SEEDS.size()));
            for (int edits = random.nextInt(1, 5); edits > 0; edits--) {
                int at = random.nextInt(text.length());
                int symbol = random.nextInt(SYNTAX.length());
                text.replace(at, at + random.nextInt(3), SYNTAX.substring(symbol, symbol + random.nextInt(2)));
            }
            check(text.toString());
        }
    }

    private static void check(String text) {
        RecordingSink whole = RecordingSink.decode(text);
        assertEquals(LineProtocolGrammar.rows(text), whole.rows, text);

        RecordingSink refilled = RecordingSink.decode(text, 0, Map.of("precision", "ns"));
        assertEquals(whole.rows, refilled.rows, text);
        assertEquals(whole.lines, refilled.lines, text);

        for (int i = 0; i < whole.rows.size(); i++) {
            String copy = whole.sources.get(i);
            assertEquals(List.of(whole.rows.get(i)), RecordingSink.decode(copy).rows, text);
            int line = whole.lines.get(i).intValue();
            assertEquals(copy, (text + "\n").split("\n", line)[line - 1].substring(0, copy.length()), text);
        }
    }
}
