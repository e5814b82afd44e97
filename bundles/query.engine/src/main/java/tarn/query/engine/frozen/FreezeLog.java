package tarn.query.engine.frozen;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tarn.api.command.Cancellation;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.MaterializedView;
import tarn.api.query.Op;
import tarn.api.replication.Replication;
import tarn.api.store.BatchId;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.api.wiring.Switchboard;
import tarn.columns.expression.Expressions;
import tarn.columns.vector.VectorOps;

/** Reads the records of freezes from state tables, and remembers the result until a table changes. */
public final class FreezeLog {
    private final DatabaseCatalog databases;
    private final Replication replication;
    private final Switchboard switchboard;
    private final Map<List<String>, CachedRanges> cache = new ConcurrentHashMap<>();

    private record CachedRanges(Map<Integer, Long> marks, List<DropRecord> drops, FrozenRanges ranges) {}

    public FreezeLog(DatabaseCatalog databases, Replication replication, Switchboard switchboard) {
        this.databases = databases;
        this.replication = replication;
        this.switchboard = switchboard;
    }

    /** The same object for as long as the view's frozen buckets are the same. */
    public FrozenRanges ranges(String dbms, String viewId) {
        String table = MaterializedView.stateTable(viewId);
        List<String> key = List.of(dbms, table);
        if (databases.schema(dbms, table).isEmpty()) {
            cache.remove(key);
            return FrozenRanges.NONE;
        }
        Map<Integer, Long> marks = Map.copyOf(databases.highWaterMarks(dbms, table));
        List<DropRecord> drops = List.copyOf(databases.drops(dbms, table));
        CachedRanges cached = cache.get(key);
        if (cached == null || !cached.marks.equals(marks) || !cached.drops.equals(drops)) {
            FrozenRanges earlier =
                    cached != null && cached.drops.equals(drops) && HighWaterMarks.covers(marks, cached.marks)
                            ? cached.ranges
                            : FrozenRanges.NONE;
            cached = new CachedRanges(
                    marks,
                    drops,
                    new FrozenRanges(earlier, (condition, reader) -> read(dbms, table, condition, reader)));
            cache.put(key, cached);
        }
        return cached.ranges;
    }

    /** The ranges of a view's table that later rows stay out of. */
    public List<DropRecord.PartitionRange> closedRanges(MaterializedView view) {
        return ranges(view.dbms(), view.id())
                .closedRanges(databases.schema(view.dbms(), view.table()).orElse(Schema.EMPTY));
    }

    /** Fails if this member is known to lack rows that a replica has. A replica's drop can come ahead of its freeze. */
    void requireComplete(String dbms, String table) {
        if (switchboard.provides(Replication.class)) {
            replication.completeness(dbms, table, Set.of()).behind().ifPresent(why -> {
                throw new TarnException(ErrorCode.BUSY, why);
            });
        }
    }

    private void read(String dbms, String table, Expr condition, Consumer<Freeze> reader) {
        List<Expr> outputs = Stream.of(Column.TSD_NAME, Column.TSD_ID, Column.ROW_ID, StateLayout.RECORD)
                .map(Expr::column)
                .toList();
        Fragment records = new Fragment(
                table,
                Expr.test(Op.AND, Expressions.isNotNull(Expr.column(StateLayout.RECORD)), condition),
                new Fragment.Select(outputs, List.of(), Fragment.Select.ALL));
        databases.scan(dbms, records, new Cancellation(), block -> {
            List<Vector> values = block.vectors();
            for (int row = 0; row < block.rows(); row++) {
                reader.accept(Freeze.parse(
                        batchOf(values.get(0), values.get(1), row),
                        VectorOps.longs(values.get(2))[row],
                        VectorOps.text(values.get(3), row)));
            }
            return true;
        });
    }

    static BatchId batchOf(Vector members, Vector ids, int row) {
        return new BatchId(Integer.parseInt(VectorOps.text(members, row)), VectorOps.longs(ids)[row]);
    }
}
