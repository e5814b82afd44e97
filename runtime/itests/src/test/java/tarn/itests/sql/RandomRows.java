package tarn.itests.sql;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Batches of readings with nulls, late rows, tied times, and columns that appear or widen as they go. */
final class RandomRows {
    static final Instant START = Instant.parse("2026-02-20T00:00:00Z");
    static final int SPAN_SECONDS = 20 * 86_400;
    static final List<String> DEVICES = List.of("a", "b", "B", "pump 1", "pump_2", "o'x", "50%", "");
    /** More words than numbers, so that their column is text. */
    static final List<String> STATES = List.of(
            "9.5",
            "21.5",
            "100.0",
            "007",
            "7",
            "-.25",
            " 12",
            "2.5e+01",
            "unavailable",
            "off",
            "on",
            "03E2",
            "N/A",
            "-",
            "10:30",
            "2 bar",
            "(none)",
            "0db71c",
            "1.2.3",
            "nan");

    static final DateTimeFormatter ISO = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final Random random;
    private final int batches;
    private long id;

    private RandomRows(Random random, int batches) {
        this.random = random;
        this.batches = batches;
    }

    static List<List<Map<String, @Nullable Object>>> batches(Random random, int count) {
        RandomRows rows = new RandomRows(random, count);
        return IntStream.range(0, count).mapToObj(rows::batch).toList();
    }

    private List<Map<String, @Nullable Object>> batch(int number) {
        int size = number % 4 == 1 ? 1 + random.nextInt(3) : 40 + random.nextInt(400);
        int stretch = SPAN_SECONDS / batches;
        return IntStream.range(0, size)
                .mapToObj(i -> row(number, number * stretch + i * stretch / size))
                .toList();
    }

    private Map<String, @Nullable Object> row(int batch, int second) {
        boolean late = batch % 3 == 2 && random.nextInt(8) == 0;
        Instant time = START.plusSeconds(late ? random.nextInt(second) : second);
        Map<String, @Nullable Object> row = new LinkedHashMap<>();
        row.put("id", ++id);
        row.put(
                "timestamp",
                ISO.format(
                        random.nextBoolean()
                                ? time.truncatedTo(ChronoUnit.MINUTES)
                                : time.plusNanos(random.nextInt(1_000_000) * 1_000L)));
        sometimes(row, "dev", DEVICES.get(random.nextInt(DEVICES.size())));
        sometimes(row, "n", random.nextInt(41) - 10L);
        // Quarters add up exactly in any order, so they can be grouped, ordered and compared.
        sometimes(row, "v", (random.nextInt(400) - 100) / 4.0);
        sometimes(row, "w", batch % 2 == 0 ? random.nextInt(100_000) / 100.0 : random.nextGaussian() * 50);
        sometimes(row, "ok", random.nextBoolean());
        sometimes(
                row,
                "grown",
                batch < batches / 2 ? (Object) (long) random.nextInt(9) : (Object) (random.nextInt(18) / 2.0));
        sometimes(row, "quoted", "%03d".formatted(random.nextInt(30) * 7));
        sometimes(row, "state", STATES.get(random.nextInt(STATES.size())));
        // A word goes to level_text. The short batches have none, since one might be the first that a site gets.
        sometimes(
                row, "level", batch % 4 != 1 && random.nextInt(9) == 0 ? "Bad" : (Object) (random.nextInt(200) / 2.0));
        if (batch > batches / 3) {
            sometimes(
                    row,
                    "note",
                    List.of("n", "N", "é", "温", "😀", "\uff21").get(random.nextInt(6)) + random.nextInt(500));
        }
        return row;
    }

    private void sometimes(Map<String, @Nullable Object> row, String key, Object value) {
        int draw = random.nextInt(12);
        if (draw > 0) {
            row.put(key, draw == 1 ? null : value);
        }
    }
}
