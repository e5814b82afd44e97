package tarn.query.planner.optimize;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Each statement in the files under {@code plans/} has the plan that follows it. A file's entries are parted by empty
 * lines, and each is a comment, a statement and a plan.
 */
class ExpectedPlansTest {
    @TestFactory
    Stream<DynamicTest> statementsHaveTheirPlans() {
        return Stream.of(
                        "single-table",
                        "buckets",
                        "filters",
                        "subqueries",
                        "joins",
                        "partial-groups",
                        "orders",
                        "ranks")
                .flatMap(file -> Stream.of(read(file).split("\n\n")))
                .map(entry -> entry.strip().split("\n", 3))
                .map(entry -> DynamicTest.dynamicTest(
                        entry[0], () -> assertEquals(entry[2], PlantPlans.describe(entry[1]), entry[1])));
    }

    private static String read(String file) {
        try (InputStream in = ExpectedPlansTest.class.getResourceAsStream("/plans/" + file + ".txt")) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
