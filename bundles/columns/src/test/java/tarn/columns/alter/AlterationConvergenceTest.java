package tarn.columns.alter;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.SchemaEditor;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.Write;

/** Members load rows and alter a table while they are parted, and then get each other's writes in any order. */
class AlterationConvergenceTest {
    private static final List<String> NAMES = List.of("a", "b", "c", "d", "e");
    private static final List<ColumnType> TYPES =
            List.of(ColumnType.INT, ColumnType.FLOAT, ColumnType.TEXT, ColumnType.TIMESTAMP);
    private static final List<Object> VALUES = List.of(7L, -3L, 2.5, (1L << 53) + 1, "N/A", "12", "0.25");
    private static final int SEEDS = 1_000;

    private long lastRowId;

    @Test
    void partedMembersEndWithTheSameRows() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            List<MemoryTable> members = List.of(table(1), table(2));
            for (int parting = 0; parting < 3; parting++) {
                List<List<Write>> writes = List.of(new ArrayList<>(), new ArrayList<>());
                for (int step = 0; step < 8; step++) {
                    int member = random.nextInt(2);
                    act(members.get(member), random, true).ifPresent(writes.get(member)::add);
                }
                // Whatever a member sends first carries its whole history.
                List<Schema> sent = members.stream().map(MemoryTable::schema).toList();
                for (int member = 0; member < 2; member++) {
                    Schema first = sent.get(member);
                    members.get(1 - member).alter(own -> first);
                    Collections.shuffle(writes.get(member), random);
                    writes.get(member).forEach(members.get(1 - member)::write);
                }
                String message = "seed " + seed + ": "
                        + members.get(0).schema().properties().history();
                assertEquals(members.get(0).rows(), members.get(1).rows(), message);
                assertEquals(
                        members.get(0).schema().properties().history(),
                        members.get(1).schema().properties().history());
            }
        }
    }

    @Test
    void aReplicaThatGetsTheWritesInAnyOrderEndsLikeTheirSourceAndNoValueIsLost() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            MemoryTable source = table(1);
            List<Write> writes = new ArrayList<>();
            for (int step = 0; step < 20; step++) {
                Map<Long, List<String>> before = valuesOf(source);
                act(source, random, false).ifPresent(writes::add);
                assertTrue(valuesOf(source).entrySet().containsAll(before.entrySet()), "seed " + seed);
            }
            for (int step = 0; step < 10; step++) {
                act(source, random, true).ifPresent(writes::add);
            }
            MemoryTable replica = table(2);
            Collections.shuffle(writes, random);
            writes.forEach(replica::write);
            String message =
                    "seed " + seed + ": " + source.schema().properties().history();
            assertEquals(source.rows(), replica.rows(), message);
            assertEquals(
                    Set.copyOf(source.schema().columns()),
                    Set.copyOf(replica.schema().columns()),
                    message);
        }
    }

    private static Map<Long, List<String>> valuesOf(MemoryTable table) {
        Map<Long, List<String>> values = new HashMap<>();
        table.rows()
                .forEach((id, cells) ->
                        values.put(id, cells.values().stream().sorted().toList()));
        return values;
    }

    private static MemoryTable table(int member) {
        return new MemoryTable(member, new Column("a", ColumnType.INT), new Column("b", ColumnType.TEXT));
    }

    /** Empty if the statement was refused. */
    private Optional<Write> act(MemoryTable table, Random random, boolean mayDrop) {
        String column = pick(NAMES, random);
        String name = pick(NAMES, random);
        ColumnType type = pick(TYPES, random);
        int kind = random.nextInt(mayDrop ? 8 : 7);
        if (kind < 3) {
            return Optional.of(table.load(++lastRowId, Map.of(column, pick(VALUES, random))));
        }
        UnaryOperator<Schema> statement = schema -> switch (kind) {
            case 3, 4 -> SchemaEditor.rename(schema, column, name, table.nextStamp());
            case 5, 6 -> SchemaEditor.retype(schema, column, type, table.nextStamp());
            default -> SchemaEditor.drop(schema, column, table.nextStamp());
        };
        try {
            return Optional.of(table.alter(statement));
        } catch (TarnException refused) {
            assertEquals(ErrorCode.SQL_FAILURE, refused.code());
            return Optional.empty();
        }
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
