package tarn.ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.net.Address;

/** Copies that follow one log, which the test holds in place of the masters. */
class CopyTest {
    private static final List<Address> MASTERS = Address.parseList("127.0.0.1:1");
    private static final TableName TABLE = new TableName("plant", "m");

    private FakeLog log = new FakeLog();

    private static Copy following() {
        Copy copy = new Copy(Snapshot.EMPTY);
        copy.follow(MASTERS);
        return copy;
    }

    private static Change grow(String column, ColumnType type) {
        return Change.of(Change.Kind.GROW, TablePolicy.of(TABLE, new Schema(List.of(new Column(column, type)))));
    }

    private static Change join(String name, int member, int port, String cluster) {
        return Change.of(
                Change.Kind.JOIN,
                Policies.of(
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

    private static Change note(String id, String text) {
        return Change.of(Change.Kind.INSERT, Policies.of("note", "id", id, "text", text));
    }

    private static List<String> field(Copy copy, String type, String field) {
        return copy.read(book -> book.ofType(type)).stream()
                .map(policy -> policy.text(field))
                .toList();
    }

    @Test
    void sitesThatChoseTypesApartEndWithTheWiderOnes() {
        Copy a = following();
        Copy b = following();
        a.submit(grow("v", ColumnType.INT));
        a.submit(grow("serial", ColumnType.NUMERIC_TEXT));
        b.submit(grow("v", ColumnType.FLOAT));
        b.submit(grow("check", ColumnType.TIMESTAMP));
        log.sync(a, b, a);

        List<Column> columns = TablePolicy.schema(
                        a.read(book -> book.table(TABLE)).orElseThrow())
                .columns();
        assertEquals(
                List.of(
                        new Column("v", ColumnType.FLOAT),
                        new Column("serial", ColumnType.NUMERIC_TEXT),
                        new Column("check", ColumnType.TIMESTAMP)),
                columns.subList(Column.SYSTEM.size(), columns.size()));
        assertEquals(a.read(Book::all), b.read(Book::all));
    }

    @Test
    void ofTwoInsertsWithOneIdTheLaterIsRefused() {
        Copy a = following();
        Copy b = following();
        a.submit(note("n", "first"));
        var verdict = b.submit(note("n", "second"));
        log.sync(a, b);

        assertEquals(ErrorCode.DUPLICATE_POLICY, verdict.join().orElseThrow().code());
        assertEquals(List.of("first"), field(b, "note", "text"));
        assertEquals(List.of("global"), field(b, "note", "ledger"));
    }

    @Test
    void theFirstToJoinIsMainAndAWipedNodeReplacesItself() {
        Copy copy = following();
        copy.submit(join("a", 11, 100, "site"));
        copy.submit(join("b", 12, 200, "site"));
        copy.submit(join("b", 13, 200, "site"));
        copy.submit(join("stranger", 14, 100, "elsewhere"));
        log.sync(copy);

        assertEquals(List.of("11", "13", "14"), field(copy, "operator", "member"));
        assertEquals(List.of("true", "false", "true"), field(copy, "operator", "main"));
    }

    @Test
    void aTablePolicyGoesWithItsLastCluster() {
        Copy copy = new Copy(Snapshot.EMPTY);
        copy.submit(grow("v", ColumnType.INT));
        List.of("a", "b")
                .forEach(site -> copy.submit(Change.of(Change.Kind.INSERT, Layout.holding(site, site, TABLE))));

        copy.submit(Change.of(Change.Kind.WITHDRAW, Layout.holding("a", "", TABLE)));
        assertEquals(List.of("m"), field(copy, "table", "name"));
        copy.submit(Change.of(Change.Kind.WITHDRAW, Layout.holding("b", "", TABLE)));
        assertEquals(List.of(), copy.read(Book::all));
    }

    @Test
    void mastersThatLostTheirLogAreRefilledWithoutAGap() {
        Copy copy = following();
        copy.submit(note("n", "kept"));
        log.sync(copy);
        log = new FakeLog();

        log.sync(copy);
        assertEquals(List.of("kept"), field(copy, "note", "text"));
        Copy newcomer = following();
        log.sync(copy, newcomer);
        assertEquals(List.of("kept"), field(newcomer, "note", "text"));
    }

    @Test
    void anotherNetworkIsToldOfPoliciesButNotOfTheOldNetworksNodes() {
        Copy copy = following();
        copy.submit(join("me", 11, 100, "a"));
        copy.self("node11");
        copy.submit(join("other", 12, 200, "b"));
        copy.submit(note("n", "mine"));
        log.sync(copy);

        copy.follow(Address.parseList("127.0.0.1:2"));
        assertEquals(List.of("me"), field(copy, "operator", "name"));
        log = new FakeLog();
        Copy resident = following();
        log.sync(copy, resident);
        assertEquals(List.of("me"), field(resident, "operator", "name"));
        assertEquals(List.of("mine"), field(resident, "note", "text"));
    }
}
