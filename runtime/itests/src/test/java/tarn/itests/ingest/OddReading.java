package tarn.itests.ingest;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Random;

/**
 * A reading whose value may be a number, a quoted number, a word or missing, and its spelling in each format.
 *
 * @param value empty if it is missing
 */
record OddReading(Instant time, String value, boolean quoted, OptionalDouble number) {
    private static final Instant START = Instant.parse("2026-03-01T10:00:00Z");
    private static final List<String> WORDS = List.of("unavailable", "N/A", "Bad", "03E2", "0db71c", "true", "nan");

    /** The first reading is always a number. Quarters add up exactly in any order. */
    static OddReading random(int n, Random random) {
        Instant time = START.plusSeconds(n);
        int kind = random.nextInt(n == 0 ? 6 : 10);
        if (kind < 6) {
            int quarters = random.nextInt(-100, 1_000);
            String value = kind % 2 == 0 ? Integer.toString(quarters / 4) : Double.toString(quarters / 4.0);
            return new OddReading(time, value, kind >= 4, OptionalDouble.of(Double.parseDouble(value)));
        }
        String word = kind == 6 ? "" : WORDS.get(random.nextInt(WORDS.size()));
        return new OddReading(time, word, !word.equals("true"), OptionalDouble.empty());
    }

    static String json(List<OddReading> readings) {
        return readings.stream()
                .map(each -> "{\"timestamp\": \"%s\", \"ok\": 1, \"v\": %s}"
                        .formatted(each.time, each.value.isEmpty() ? "null" : each.literal()))
                .collect(joining("\n"));
    }

    static String csv(List<OddReading> readings) {
        return readings.stream()
                .map(each -> each.time + ",1," + each.value + "\n")
                .collect(joining("", "timestamp,ok,v\n", ""));
    }

    static String lineProtocol(String table, List<OddReading> readings) {
        return readings.stream()
                .map(each -> "%s ok=1i%s %d000000000\n".formatted(table, each.field(), each.time.getEpochSecond()))
                .collect(joining());
    }

    private String literal() {
        return quoted ? '"' + value + '"' : value;
    }

    private String field() {
        boolean integer = !quoted && value.matches("-?\\d+");
        return value.isEmpty() ? "" : ",v=" + literal() + (integer ? "i" : "");
    }
}
