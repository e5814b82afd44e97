package tarn.intake.rows;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.decode.ValueKind;
import tarn.api.node.Home;
import tarn.api.node.Limits;
import tarn.columns.time.TimeOptions;
import tarn.columns.vector.ScalarValues;
import tarn.intake.rows.ParsePass.ParseContext;
import tarn.kit.testing.FakeHome;

/** Writes cells as any decoder would, to show that neither their order nor their kinds change the numbers stored. */
class ArrivalOrderTest {
    private static final TargetTable TARGET = new TargetTable("plant", "t", "0");
    private static final Limits LIMITS = new Limits(1 << 20, 1 << 20, 8, 8, 8, 8);
    private static final List<String> NUMBERS =
            List.of("7", "-12", "21.50", ".097", "9.5e+00", "1e+3", "007", " 42 ", "9007199254740992", "0");
    private static final List<String> OTHERS = List.of("N/A", "nan", "03E2", "0db71c", "[23,67]", "unavailable");

    private final Home home;
    private final List<Block> stored = new ArrayList<>();
    private Schema schema = Schema.EMPTY;

    ArrivalOrderTest(@TempDir Path root) {
        home = new FakeHome(root);
    }

    private record SentValue(ValueKind kind, String text) {}

    @Test
    void anyOrderSplitAndSpellingStoresTheSameNumbersAndLosesNoValue() throws IOException {
        Random random = new Random(15);
        for (int round = 0; round < 1_000; round++) {
            List<SentValue> values = new ArrayList<>();
            List<BigDecimal> numbers = new ArrayList<>();
            List<String> others = new ArrayList<>();
            for (int count = 1 + random.nextInt(8); count > 0; count--) {
                boolean isNumber = random.nextInt(3) > 0;
                List<String> pool = isNumber ? NUMBERS : OTHERS;
                String text = pool.get(random.nextInt(pool.size()));
                values.add(spell(text, isNumber, random));
                if (isNumber) {
                    numbers.add(new BigDecimal(text.strip()).stripTrailingZeros());
                } else {
                    others.add(text);
                }
            }
            schema = Schema.EMPTY;
            stored.clear();
            for (int from = 0, to; from < values.size(); from = to) {
                to = from + 1 + random.nextInt(values.size() - from);
                load(values.subList(from, to));
            }
            assertEquals(
                    numbers,
                    column("v")
                            .filter(ArrivalOrderTest::isNumber)
                            .map(text -> new BigDecimal(text.strip()).stripTrailingZeros())
                            .toList(),
                    values.toString());
            Collections.sort(others);
            assertEquals(
                    others,
                    Stream.concat(column("v").filter(text -> !isNumber(text)), column("v_text"))
                            .sorted()
                            .toList(),
                    values.toString());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1;;2                   | INT
            1;2.0;N/A              | FLOAT
            nan;NaN;-inf;1.5       | FLOAT
            INF                    | TEXT
            TRUE;false             | BOOL
            10001;10002;00501      | TEXT
            0;0.5                  | FLOAT
            03E2;1E10;1234         | TEXT
            1;18446744073709551616 | TEXT
            13.03.2026 10:00       | TIMESTAMP
            """)
    void cellsWithoutTypesTakeTheTypeThatTheySpell(String cells, ColumnType type) throws IOException {
        load(Stream.of(cells.split(";", -1))
                .map(text -> new SentValue(ValueKind.UNTYPED, text))
                .toList());
        assertEquals(type, schema.find("v").orElseThrow().type());
    }

    private static SentValue spell(String text, boolean isNumber, Random random) {
        int format = random.nextInt(3);
        if (format == 0 && isNumber) {
            String bare = text.strip().replace("e+", "e");
            return new SentValue(bare.matches("-?\\d+") ? ValueKind.INTEGER : ValueKind.DECIMAL, bare);
        }
        if (format == 0 && text.equals("nan")) {
            return new SentValue(ValueKind.DECIMAL, text);
        }
        return new SentValue(format == 1 ? ValueKind.UNTYPED : ValueKind.TEXT, text);
    }

    private static boolean isNumber(String text) {
        return !Double.isNaN(ScalarValues.parseDouble(text));
    }

    /** Stores a body, and checks that its schema reads it the same way again, as a restore from the archive does. */
    private void load(List<SentValue> body) throws IOException {
        TableRows rows = parse(body, schema);
        assertEquals(rows.schema(), parse(body, rows.schema()).schema());
        schema = schema.merge(rows.schema());
        rows.rows().forEach(stored::add);
    }

    private TableRows parse(List<SentValue> body, Schema known) throws IOException {
        ParsePass next = new ParsePass(
                new ParseContext(target -> known, TimeOptions.in(ZoneOffset.UTC), 0, LIMITS, home, 1 << 20));
        while (true) {
            try (ParsePass pass = next) {
                TableRows rows = pass.table(TARGET);
                for (SentValue value : body) {
                    rows.cell("v")
                            .put(
                                    value.kind(),
                                    value.text().toCharArray(),
                                    0,
                                    value.text().length());
                    assertNull(rows.endRow());
                }
                if (pass.finish()) {
                    return rows;
                }
                next = pass.nextPass();
            }
        }
    }

    private Stream<String> column(String name) {
        List<String> texts = new ArrayList<>();
        for (Block block : stored) {
            Vector vector = block.find(name);
            for (int row = 0; vector != null && row < block.rows(); row++) {
                if (!vector.isNull(row)) {
                    texts.add(String.valueOf(vector.get(row)));
                }
            }
        }
        return texts.stream();
    }
}
