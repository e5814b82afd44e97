package tarn.databases;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tarn.api.command.Cancellation;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.ledger.Topology;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.store.Receipt;
import tarn.api.store.Store;
import tarn.kit.receipt.ReceiptPager;

/** The database {@code almgm}: this member's receipts as {@code tsd_info}, and another's as {@code tsd_<member>}. */
final class ReceiptTables extends BuiltIn {
    static final String DATABASE = "almgm";
    static final String OWN = "tsd_info";
    static final long ALL = Fragment.Select.ALL;

    private static final Schema SCHEMA = new Schema(List.of(
            new Column("file_id", ColumnType.INT),
            new Column("dbms_name", ColumnType.TEXT),
            new Column("table_name", ColumnType.TEXT),
            new Column("source", ColumnType.TEXT),
            new Column("file_hash", ColumnType.TEXT),
            new Column("instructions", ColumnType.TEXT),
            new Column("file_time", ColumnType.TIMESTAMP),
            new Column("rows", ColumnType.INT),
            new Column("status1", ColumnType.TEXT),
            new Column("status2", ColumnType.TEXT)));

    private final Connections connections;
    private final DropLog drops;
    private final Topology topology;

    /**
     * Some members' receipts.
     *
     * @param newest how many are enough from one member in one database, or {@link #ALL}
     */
    record Search(
            List<Integer> members,
            Optional<String> dbms,
            Optional<String> hash,
            Predicate<Receipt> wanted,
            long newest) {}

    ReceiptTables(Connections connections, DropLog drops, Topology topology) {
        this.connections = connections;
        this.drops = drops;
        this.topology = topology;
    }

    @Override
    String shows() {
        return "the receipts that each database commits with its rows";
    }

    @Override
    Set<String> tables() {
        Set<String> tables = new LinkedHashSet<>(List.of(OWN));
        members().forEach(member -> tables.add(tableOf(member)));
        return tables;
    }

    private Set<Integer> members() {
        Set<Integer> members = new TreeSet<>(topology.origins());
        topology.ownCluster().ifPresent(cluster -> cluster.members().forEach(member -> members.add(member.id())));
        for (Connection connection : connections.all()) {
            for (String table : connection.store().tables(connection.database())) {
                members.addAll(connection.lastRowIds(table).keySet());
            }
        }
        return members;
    }

    /** The members whose receipts are in a table, or with none named in any. */
    List<Integer> membersOf(Optional<String> table) {
        return table.equals(Optional.of(OWN))
                ? topology.origins()
                : members().stream()
                        .filter(member -> table.map(tableOf(member)::equals).orElse(true))
                        .toList();
    }

    @Override
    boolean has(String table) {
        return table.equals(OWN) || super.has(table);
    }

    @Override
    Schema schema() {
        return SCHEMA;
    }

    @Override
    void rows(Fragment fragment, Cancellation cancellation, Predicate<List<Object>> reader) {
        long newest = newestWanted(fragment);
        BiPredicate<String, Receipt> shown = (dbms, receipt) ->
                !tableOf(receipt.batch().member()).equals(fragment.table()) || reader.test(row(dbms, receipt));
        if (newest == ALL) {
            walk(Optional.empty(), connection -> List.of(oldestFirst(connection, cancellation)), ALL, shown);
        } else {
            List<Integer> members = membersOf(Optional.of(fragment.table()));
            find(new Search(members, Optional.empty(), Optional.empty(), receipt -> true, newest), cancellation, shown);
        }
    }

    /** The limit of a plain {@code order by file_id desc}. */
    private static long newestWanted(Fragment fragment) {
        return fragment.filter() == null
                        && fragment.shape() instanceof Fragment.Select select
                        && !select.order().isEmpty()
                        && select.order().get(0).descending()
                        && select.outputs()
                                .get(select.order().get(0).column())
                                .equals(Expr.column(SCHEMA.columns().get(0)))
                ? select.limit()
                : ALL;
    }

    /** Pushes the receipts that a search finds, until the reader returns false, and reads no page past the last one. */
    void find(Search search, Cancellation cancellation, BiPredicate<String, Receipt> reader) {
        walk(
                search.dbms(),
                connection -> search.members().stream()
                        .map(member -> search.hash()
                                .map(hash -> withHash(connection, member, hash))
                                .orElseGet(() -> newestFirst(connection, member, cancellation))
                                .filter(search.wanted()))
                        .toList(),
                search.newest(),
                reader);
    }

    /**
     * Pushes the receipts of one database or all, but for those of dropped tables, until the reader returns false.
     *
     * @param limit how many to take from each of a database's streams
     */
    private void walk(
            Optional<String> onlyDbms,
            Function<Connection, List<Stream<Receipt>>> streams,
            long limit,
            BiPredicate<String, Receipt> reader) {
        for (Connection connection : connections.all()) {
            String dbms = connection.name();
            if (!onlyDbms.map(dbms::equals).orElse(true)) {
                continue;
            }
            for (Stream<Receipt> receipts : streams.apply(connection)) {
                if (!receipts.filter(receipt -> !drops.tookWithItsTable(dbms, receipt))
                        .limit(limit)
                        .allMatch(receipt -> reader.test(dbms, receipt))) {
                    return;
                }
            }
        }
    }

    private static Stream<Receipt> withHash(Connection connection, int member, String hash) {
        Store store = connection.store();
        return store.tables(connection.database()).stream()
                .flatMap(table -> store.receiptsWithHash(connection.database(), table, hash).stream())
                .filter(receipt -> receipt.batch().member() == member);
    }

    private static Stream<Receipt> newestFirst(Connection connection, int member, Cancellation cancellation) {
        Store store = connection.store();
        return ReceiptPager.newestFirst(
                (batchId, limit) -> store.receiptsBefore(connection.database(), member, batchId, limit), cancellation);
    }

    String tableOf(int member) {
        return topology.origins().contains(member) ? OWN : "tsd_" + member;
    }

    private static Stream<Receipt> oldestFirst(Connection connection, Cancellation cancellation) {
        Store store = connection.store();
        // A streaming batch that grows while the pages are read comes round again.
        Map<List<Object>, Long> newestStream = new HashMap<>();
        long start = store.lastSequence(connection.database());
        return ReceiptPager.inCommitOrder(
                        (sequence, limit) -> store.changes(connection.database(), sequence, limit), cancellation)
                .filter(change -> !shownBefore(change.receipt(), newestStream) || change.sequence() <= start)
                .map(Receipt.Change::receipt);
    }

    private static boolean shownBefore(Receipt receipt, Map<List<Object>, Long> newestStream) {
        if (!receipt.notes().containsKey(Receipt.STREAMED)) {
            return false;
        }
        Long newest = newestStream.put(
                List.of(receipt.table(), receipt.batch().member()),
                receipt.batch().id());
        return newest != null && newest == receipt.batch().id();
    }

    /** A receipt in the order of {@link #schema()}. */
    static List<Object> row(String dbms, Receipt receipt) {
        return List.of(
                receipt.batch().id(),
                dbms,
                receipt.table(),
                receipt.source(),
                receipt.hash(),
                receipt.instructions(),
                receipt.fileTimeMicros(),
                receipt.rows(),
                receipt.notes().containsKey(Receipt.STREAMED) ? "streamed" : "loaded",
                remarks(receipt));
    }

    private static String remarks(Receipt receipt) {
        List<String> remarks = new ArrayList<>();
        if (receipt.number(Receipt.REJECTED) > 0) {
            remarks.add(receipt.number(Receipt.REJECTED) + " rejected");
        }
        if (receipt.notes().containsKey(Receipt.SAME_AS)) {
            remarks.add("duplicate of " + receipt.notes().get(Receipt.SAME_AS));
        }
        return String.join(", ", remarks);
    }
}
