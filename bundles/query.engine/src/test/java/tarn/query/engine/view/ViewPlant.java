package tarn.query.engine.view;

import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import tarn.api.query.MaterializedView;
import tarn.api.store.DropRecord;
import tarn.columns.time.Timestamps;
import tarn.query.engine.testing.InMemoryQueryNetwork;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;

/** Two sites and a query node, with the steps that tests of materialized views share. */
final class ViewPlant {
    static final String HOURLY = "select time_bucket('1 hour', timestamp) as hour, sum(v) as total from raw group by 1";

    final InMemoryQueryNetwork network;
    final EngineNode query;
    final EngineNode north;
    final EngineNode south;

    ViewPlant(Path home) {
        network = new InMemoryQueryNetwork(home);
        query = network.add("query", "");
        north = network.add("n1", "north");
        south = network.add("s1", "south");
        query.readOnly = false;
    }

    /** Each row is a time and an integer {@code v}. */
    static void load(EngineNode node, String... rows) {
        loadAs(node, "raw", "timestamp:TIMESTAMP v:INT", rows);
    }

    static void loadAs(EngineNode node, String table, String columns, String... rows) {
        node.data.add(table, columns, rows);
        node.data.stampLast(table, node.member.id());
    }

    /** The times from one up to another; an empty start means no limit. A time without a date is on 2026-03-01. */
    static DropRecord.PartitionRange range(String from, String to) {
        return new DropRecord.PartitionRange("timestamp", from.isEmpty() ? Long.MIN_VALUE : micros(from), micros(to));
    }

    static long micros(String time) {
        return new Timestamps(ZoneOffset.UTC).parse(time.charAt(2) == ':' ? "2026-03-01 " + time : time);
    }

    static void expire(EngineNode node, DropRecord.PartitionRange range) {
        node.engine
                .materializedViews()
                .guardRemoval("plant", "raw", range, () -> node.data.remove("raw", range.condition()));
    }

    static List<String> stateTables(EngineNode node) {
        return node.data.tables("plant").stream()
                .filter(MaterializedView::isStateTable)
                .toList();
    }

    String change(String statement) {
        return query.rows(statement);
    }

    String totals() {
        return query.rows("select strftime('%H', hour), total from hourly order by hour");
    }
}
