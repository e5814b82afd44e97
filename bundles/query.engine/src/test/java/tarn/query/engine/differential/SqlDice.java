package tarn.query.engine.differential;

import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The choices of one statement.
 *
 * @param portable whether it keeps to what SQLite can read
 */
record SqlDice(Random random, boolean portable, AtomicInteger names) {
    static final List<SampleType> TYPES = List.of(
            SampleType.INT,
            SampleType.INT,
            SampleType.FLOAT,
            SampleType.TEXT,
            SampleType.TEXT,
            SampleType.TIMESTAMP,
            SampleType.BOOL);

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String pick(String... choices) {
        return pick(List.of(choices));
    }

    /** One of the first list, or of either if the statement need not be portable. */
    <T> T pick(List<T> anywhere, List<T> notInSqlite) {
        return pick(portable || notInSqlite.isEmpty() || random.nextInt(5) < 2 ? anywhere : notInSqlite);
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    int upTo(int most) {
        return random.nextInt(most + 1);
    }

    <T> List<T> some(int least, int most, Supplier<T> item) {
        return Stream.generate(item).limit(least + upTo(most - least)).toList();
    }

    String newName(String prefix) {
        return prefix + names.incrementAndGet();
    }

    /** The keys of an ORDER BY, in random directions. */
    String order(List<String> keys) {
        return keys.stream()
                .map(key -> key + pick("", "", "", " desc", " desc", " nulls last", " desc nulls first"))
                .collect(Collectors.joining(", "));
    }
}
