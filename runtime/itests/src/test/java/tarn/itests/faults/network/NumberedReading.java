package tarn.itests.faults.network;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.Map;
import java.util.SplittableRandom;

/** A row whose values all follow from its number, so that any answer can be checked without a copy of the data. */
record NumberedReading(int n) {
    static final String TABLE = "f";
    static final String COLUMNS = "n, timestamp, block, level, noise, tag";
    static final int BLOCK_ROWS = 500;

    private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");

    int block() {
        return n / BLOCK_ROWS;
    }

    /** Does not compress, so that it is most of what a flipped bit can hit. */
    long noise() {
        return new SplittableRandom(n).nextLong(1L << 40);
    }

    Map<String, Object> fields() {
        return Map.of(
                "n",
                n,
                "timestamp",
                time().toString(),
                "block",
                block(),
                "level",
                level(),
                "noise",
                noise(),
                "tag",
                tag());
    }

    boolean matches(JsonNode row) {
        return row.path("timestamp").asText().equals(time().toString().replace("Z", ".000000Z"))
                && row.path("block").asInt(-1) == block()
                && row.path("level").asDouble() == level()
                && row.path("noise").asLong() == noise()
                && row.path("tag").asText().equals(tag());
    }

    /** The sum of {@code level} over rows, from their count and the sum of their numbers. */
    static double sumOfLevels(long count, long sumOfNumbers) {
        return sumOfNumbers / 2.0 + count / 4.0;
    }

    private double level() {
        return sumOfLevels(1, n);
    }

    private Instant time() {
        return START.plusSeconds(n);
    }

    private String tag() {
        return "pump" + n % 7;
    }
}
