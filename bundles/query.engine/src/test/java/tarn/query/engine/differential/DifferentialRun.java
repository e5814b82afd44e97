package tarn.query.engine.differential;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import tarn.query.engine.differential.RandomQueries.RandomQuery;

/** Compares Tarn's answers to random queries with DuckDB's, and with SQLite's where it can read them. */
public final class DifferentialRun {
    private static final int MAX_REPORTED = 5;

    private DifferentialRun() {}

    /**
     * Fails with the shortest statements whose answers differ.
     *
     * @param askers each way to ask Tarn, by name; it returns the records that {@code format=json:list} prints in UTC
     */
    public static void assertAgreement(
            List<SampleTable> tables, long seed, int statements, Map<String, Function<String, JsonNode>> askers)
            throws SQLException {
        Random random = new Random(seed);
        List<String> differences = new ArrayList<>();
        int refused = 0;
        int withRows = 0;
        try (SqlOracle duckDb = SqlOracle.duckDb(tables);
                SqlOracle sqlite = SqlOracle.sqlite(tables)) {
            for (int i = 0; i < statements; i++) {
                boolean portable = i % 3 == 0;
                RandomQuery query =
                        new RandomQueries(new SqlDice(random, portable, new AtomicInteger()), tables).statement();
                Optional<ComparableRows> expected =
                        agreedAnswer(query, portable ? List.of(duckDb, sqlite) : List.of(duckDb));
                refused += expected.isEmpty() ? 1 : 0;
                withRows += expected.filter(answer -> !answer.rows().isEmpty()).isPresent() ? 1 : 0;
                expected.flatMap(answer -> firstDifference(query, answer, askers))
                        .ifPresent(differences::add);
            }
        }
        differences.sort(Comparator.comparingInt(String::length));
        assertTrue(
                differences.isEmpty(),
                () -> "%d of %d differ with -Dseed=%d:\n%s"
                        .formatted(
                                differences.size(),
                                statements,
                                seed,
                                String.join(
                                        "\n",
                                        differences.subList(
                                                0,
                                                Math.min(
                                                        differences.size(),
                                                        Integer.getInteger("reported", MAX_REPORTED))))));
        assertTrue(
                refused <= statements / 10 && withRows > statements / 2,
                refused + " had no agreed answer, and " + withRows + " had rows");
    }

    /** Empty if an oracle cannot run the query, as with some correlated subqueries, or if the oracles disagree. */
    private static Optional<ComparableRows> agreedAnswer(RandomQuery query, List<SqlOracle> oracles) {
        try {
            ComparableRows first = oracles.get(0).rows(query.sql());
            for (SqlOracle other : oracles.subList(1, oracles.size())) {
                if (first.difference(other.rows(query.sql()), query.ordered()).isPresent()) {
                    return Optional.empty();
                }
            }
            return Optional.of(first);
        } catch (SQLException refusal) {

            return Optional.empty();
        }
    }

    private static Optional<String> firstDifference(
            RandomQuery query, ComparableRows expected, Map<String, Function<String, JsonNode>> askers) {
        for (Map.Entry<String, Function<String, JsonNode>> asker : askers.entrySet()) {
            Optional<String> difference;
            try {
                difference =
                        expected.difference(ComparableRows.of(asker.getValue().apply(query.sql())), query.ordered());
            } catch (RuntimeException | AssertionError failure) {
                difference = Optional.of(failure + " at "
                        + Stream.of(failure.getStackTrace())
                                .filter(frame -> frame.getClassName().startsWith("tarn."))
                                .limit(2)
                                .toList());
            }
            if (difference.isPresent()) {
                return Optional.of(query.sql() + "\n  " + asker.getKey() + ": " + difference.get());
            }
        }
        return Optional.empty();
    }
}
