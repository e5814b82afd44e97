package tarn.ledger.state;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tarn.ledger.state.TestLedgers.following;
import static tarn.ledger.state.TestLedgers.standalone;

import java.util.List;
import org.junit.jupiter.api.Test;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.net.Address;
import tarn.ledger.policy.ClusterPolicy;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyTableName;
import tarn.ledger.policy.TablePolicy;

/** Copies that follow one log, which the test holds in place of the masters. */
class LocalLedgerTest {

    private static final PolicyTableName TABLE = new PolicyTableName("plant", "m");

    private FakeMasterLog log = new FakeMasterLog();

    private static PolicyChange grow(String column, ColumnType type) {
        return PolicyChange.of(ChangeKind.GROW, TablePolicy.of(TABLE, new Schema(List.of(new Column(column, type)))));
    }

    private static PolicyChange join(String name, int member, int port, String cluster) {
        return PolicyChange.of(
                ChangeKind.JOIN,
                PolicyFields.of(
                        "operator",
                        "id",
                        "node" + member,
                        "name",
                        name,
                        "ip",
                        "127.0.0.1",
                        "port",
                        port,
                        "cluster",
                        cluster,
                        "member",
                        member));
    }

    private static PolicyChange note(String id, String text) {
        return PolicyChange.of(ChangeKind.INSERT, PolicyFields.of("note", "id", id, "text", text));
    }

    private static List<String> field(LocalLedger ledger, String type, String field) {
        return ledger.ofType(type).stream().map(policy -> policy.text(field)).toList();
    }

    @Test
    void conflictingColumnTypesMergeToTheWiderOne() {
        LocalLedger a = following();
        LocalLedger b = following();
        a.submit(grow("v", ColumnType.INT));
        a.submit(grow("serial", ColumnType.NUMERIC_TEXT));
        b.submit(grow("v", ColumnType.FLOAT));
        b.submit(grow("check", ColumnType.TIMESTAMP));
        log.sync(a, b, a);

        List<Column> columns =
                TablePolicy.schema(a.findTable(TABLE).orElseThrow()).columns();
        assertEquals(
                List.of(
                        new Column("v", ColumnType.FLOAT),
                        new Column("serial", ColumnType.NUMERIC_TEXT),
                        new Column("check", ColumnType.TIMESTAMP)),
                columns.subList(Column.SYSTEM.size(), columns.size()));
        assertEquals(a.all(), b.all());
    }

    @Test
    void ofTwoInsertsWithOneIdTheLaterIsRefused() {
        LocalLedger a = following();
        LocalLedger b = following();
        a.submit(note("n", "first"));
        var outcome = b.submit(note("n", "second"));
        log.sync(a, b);

        assertEquals(ErrorCode.DUPLICATE_POLICY, outcome.join().orElseThrow().code());
        assertEquals(List.of("first"), field(b, "note", "text"));
        assertEquals(List.of("global"), field(b, "note", "ledger"));
    }

    @Test
    void theFirstToJoinIsMainAndAWipedNodeReplacesItself() {
        LocalLedger ledger = following();
        ledger.submit(join("a", 11, 100, "site"));
        ledger.submit(join("b", 12, 200, "site"));
        ledger.submit(join("b", 13, 200, "site"));
        ledger.submit(join("stranger", 14, 100, "elsewhere"));
        log.sync(ledger);

        assertEquals(List.of("11", "13", "14"), field(ledger, "operator", "member"));
        assertEquals(List.of("true", "false", "true"), field(ledger, "operator", "main"));
    }

    @Test
    void aTablePolicyIsDroppedWithItsLastCluster() {
        LocalLedger ledger = standalone();
        ledger.submit(grow("v", ColumnType.INT));
        List.of("a", "b")
                .forEach(site ->
                        ledger.submit(PolicyChange.of(ChangeKind.INSERT, ClusterPolicy.forTable(site, site, TABLE))));

        ledger.submit(PolicyChange.of(ChangeKind.WITHDRAW, ClusterPolicy.forTable("a", "", TABLE)));
        assertEquals(List.of("m"), field(ledger, "table", "name"));
        ledger.submit(PolicyChange.of(ChangeKind.WITHDRAW, ClusterPolicy.forTable("b", "", TABLE)));
        assertEquals(List.of(), ledger.all());
    }

    @Test
    void mastersThatLostTheirLogAreRefilledWithoutAGap() {
        LocalLedger ledger = following();
        ledger.submit(note("n", "kept"));
        log.sync(ledger);
        log = new FakeMasterLog();

        log.sync(ledger);
        assertEquals(List.of("kept"), field(ledger, "note", "text"));
        LocalLedger newcomer = following();
        log.sync(ledger, newcomer);
        assertEquals(List.of("kept"), field(newcomer, "note", "text"));
    }

    @Test
    void anotherNetworkIsToldOfPoliciesButNotOfTheOldNetworksNodes() {
        LocalLedger ledger = following();
        ledger.submit(join("me", 11, 100, "a"));
        ledger.setOwnPolicyId("node11");
        ledger.submit(join("other", 12, 200, "b"));
        ledger.submit(note("n", "mine"));
        log.sync(ledger);

        ledger.follow(Address.parseList("127.0.0.1:2"));
        assertEquals(List.of("me"), field(ledger, "operator", "name"));
        log = new FakeMasterLog();
        LocalLedger resident = following();
        log.sync(ledger, resident);
        assertEquals(List.of("me"), field(resident, "operator", "name"));
        assertEquals(List.of("mine"), field(resident, "note", "text"));
    }
}
