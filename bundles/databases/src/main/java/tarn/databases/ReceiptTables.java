package tarn.databases;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import tarn.api.command.Cancellation;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.ledger.Topology;
import tarn.api.store.Receipt;

/** The database {@code almgm}: this member's receipts as {@code tsd_info}, and another's as {@code tsd_<member>}. */
final class ReceiptTables extends BuiltIn {
    static final String DATABASE = "almgm";
    static final String OWN = "tsd_info";

    private static final int PAGE = 2_000;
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
        Set<Integer> members = new TreeSet<>();
        topology.ownCluster().ifPresent(cluster -> cluster.members().forEach(member -> members.add(member.id())));
        for (Connection connection : connections.all()) {
            for (String table : connection.store().tables(connection.database())) {
                members.addAll(connection.lastRowIds(table).keySet());
            }
        }
        Set<String> tables = new LinkedHashSet<>(List.of(OWN));
        members.forEach(member -> tables.add(tableOf(member)));
        return tables;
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
    void rows(String table, Cancellation cancellation, Consumer<List<Object>> reader) {
        forEach(cancellation, (dbms, receipt) -> {
            if (tableOf(receipt.batch().member()).equals(table)) {
                reader.accept(row(dbms, receipt));
            }
        });
    }

    String tableOf(int member) {
        return member == topology.memberId() ? OWN : "tsd_" + member;
    }

    /** Pushes the receipts of every database, a page at a time. */
    void forEach(Cancellation cancellation, BiConsumer<String, Receipt> reader) {
        for (Connection connection : connections.all()) {
            // A streaming batch that grows while the pages are read comes round again.
            Map<List<Object>, Long> newestStream = new HashMap<>();
            long start = connection.store().lastSequence(connection.database());
            long cursor = 0;
            List<Receipt.Change> page;
            do {
                cancellation.check();
                page = connection.store().changes(connection.database(), cursor, PAGE);
                for (Receipt.Change change : page) {
                    cursor = change.sequence();
                    Receipt receipt = change.receipt();
                    boolean again = shownBefore(receipt, newestStream) && cursor > start;
                    if (!again && !drops.tookWithItsTable(connection.name(), receipt)) {
                        reader.accept(connection.name(), receipt);
                    }
                }
            } while (page.size() == PAGE);
        }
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
