package tarn.ledger.state;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import tarn.api.data.ChangeStamp;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.SchemaEditor;
import tarn.api.data.TableSettings;
import tarn.api.ledger.Policy;
import tarn.ledger.policy.ClusterPolicy;
import tarn.ledger.policy.PolicyTableName;
import tarn.ledger.policy.TablePolicy;

/** The north drops a table while the south, which has it too, is away. */
class TableGenerationsTest {
    private static final PolicyTableName TABLE = new PolicyTableName("plant", "m");
    private static final Schema PLAIN = new Schema(Column.SYSTEM)
            .withColumns(List.of(new Column("a", ColumnType.INT), new Column("b", ColumnType.INT)));
    private static final Schema ALTERED = withRetention(
            SchemaEditor.rename(SchemaEditor.drop(PLAIN, "b", new ChangeStamp(1, 1)), "a", "x", new ChangeStamp(2, 1)),
            "1 day");

    private final FakeMasterLog log = new FakeMasterLog();
    private final LocalLedger north = TestLedgers.following();
    private final LocalLedger south = TestLedgers.following();

    private static Schema withRetention(Schema schema, String period) {
        ChangeStamp stamp = new ChangeStamp(schema.properties().lastCounter() + 1, 1);
        return schema.withProperties(schema.properties().withSetting(TableSettings.RETENTION, period, stamp, false));
    }

    private void submit(LocalLedger ledger, ChangeKind kind, Policy policy) {
        log.sync(ledger);
        ledger.submitOwn(kind, policy);
        log.sync(ledger);
    }

    private void publish(LocalLedger ledger, Schema schema) {
        submit(ledger, ChangeKind.GROW, TablePolicy.of(TABLE, schema));
    }

    private void withdraw(int generation) {
        submit(north, ChangeKind.WITHDRAW, ClusterPolicy.withdrawal("north", TABLE, generation));
    }

    /** As a node finds it that joins after a compaction. */
    private Schema published() {
        log.compact();
        LocalLedger later = TestLedgers.following();
        log.sync(later);
        return TablePolicy.schema(later.findTable(TABLE).orElseThrow());
    }

    private Schema nextTable() {
        int generation = north.read(policies -> policies.generationOf(TABLE));
        return withRetention(PLAIN.inGeneration(generation), "9 days");
    }

    private void assertNextTableIsIntact() {
        Schema schema = published();
        assertEquals(
                Set.of("a", "b", "x"),
                schema.columns().stream()
                        .map(Column::name)
                        .filter(name -> !Column.isSystem(name))
                        .collect(Collectors.toSet()));
        assertEquals(
                Map.of("generation", "1", "set.retention", "1.1 9 days"),
                schema.properties().entries());
        assertEquals(schema.properties(), ALTERED.following(schema).properties());
    }

    @Test
    void theOldTableAddsOnlyItsColumnsToTheNextOne() {
        publish(north, ALTERED);
        withdraw(0);
        publish(north, nextTable());
        publish(south, ALTERED);
        assertNextTableIsIntact();
    }

    @Test
    void theOldTableLosesItsHistoryEvenIfItComesBackFirst() {
        publish(north, ALTERED);
        withdraw(0);
        log.compact();
        publish(south, ALTERED);
        publish(north, nextTable());
        assertNextTableIsIntact();
    }

    @Test
    void aReplicasLateWithdrawalDoesNotEndTheNextTable() {
        publish(north, ALTERED);
        withdraw(0);
        Schema next = nextTable();
        publish(north, next);
        withdraw(0);
        assertEquals(next.properties(), published().properties());
    }

    @Test
    void aTableThatAnotherClusterHoldsGoesOnEvenWithoutItsPolicy() {
        publish(south, ALTERED);
        submit(south, ChangeKind.INSERT, ClusterPolicy.forTable("south", "south", TABLE));
        withdraw(0);
        submit(north, ChangeKind.DROP, TablePolicy.of(TABLE, PLAIN));
        publish(south, ALTERED);
        assertEquals(ALTERED.properties(), published().properties());
    }

    @Test
    void aDroppedPolicyThatNoClusterHoldsEndsAndAUsersNextOneKeepsItsSettings() {
        publish(north, ALTERED);
        submit(north, ChangeKind.DROP, TablePolicy.of(TABLE, PLAIN));
        submit(north, ChangeKind.INSERT, TablePolicy.of(TABLE, withRetention(PLAIN, "9 days")));
        publish(south, ALTERED);
        assertNextTableIsIntact();
    }
}
