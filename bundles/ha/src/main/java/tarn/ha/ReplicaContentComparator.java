package tarn.ha;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.HighWaterMarks;
import tarn.columns.vector.ScalarValues;
import tarn.ha.protocol.DigestScope;
import tarn.ha.protocol.ReplicaClient;
import tarn.ha.protocol.ReplicatedTable;
import tarn.ha.state.LocalReplica;
import tarn.ha.state.RemoteReplica;

/** Compares the rows that two members both hold of a table, by a digest that does not depend on their order. */
record ReplicaContentComparator(DatabaseCatalog databases, LocalReplica local, ReplicaClient client) {
    static final String IN_SYNC = "in sync";

    /** A drop may reach one member first, so a difference is checked again. */
    private static final int ATTEMPTS = 2;

    /** The golden ratio as a 64-bit fraction, which spreads nearby values far apart. */
    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

    /** What {@code test cluster data} says of a replica. */
    String compare(RemoteReplica replica, ReplicatedTable table, Cancellation cancellation) {
        try {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                if (digestsMatch(replica, table, cancellation)) {
                    return IN_SYNC;
                }
            }
            if (!HighWaterMarks.covers(
                    local.highWaterMarks(table), HighWaterMarks.ofChanges(replica.highWaterMarks(table)))) {
                return "not compared: this member lacks some of its changes";
            }
            return "differs";
        } catch (TarnException failure) {
            cancellation.check();
            return "not compared: " + failure.getMessage();
        }
    }

    private boolean digestsMatch(RemoteReplica replica, ReplicatedTable table, Cancellation cancellation) {
        Map<Integer, Long> common = replica.commonMarks(table, local.highWaterMarks(table));
        DigestScope scope =
                new DigestScope(table, common, local.isReplicated(table.dbms()) ? schema(table) : Schema.EMPTY);
        return digest(scope, cancellation) == client.fetchDigest(replica.member(), scope);
    }

    long digest(DigestScope scope, Cancellation cancellation) {
        long[] sum = {0};
        if (!scope.columns().columns().isEmpty()
                && local.isReplicated(scope.table().dbms())) {
            List<Expr> outputs =
                    scope.columns().columns().stream().map(Expr::column).toList();
            Fragment rows = new Fragment(
                    scope.table().table(),
                    HighWaterMarks.rowsOf(scope.highWaterMarks()),
                    new Fragment.Select(outputs, List.of(), Fragment.Select.ALL));
            databases.scanIncludingHeldBack(scope.table().dbms(), rows, cancellation, block -> {
                sum[0] += digest(block);
                return true;
            });
        }
        return sum[0];
    }

    private Schema schema(ReplicatedTable table) {
        return databases.schema(table.dbms(), table.table()).orElse(new Schema(Column.SYSTEM));
    }

    private static long digest(Block block) {
        long sum = 0;
        for (int row = 0; row < block.rows(); row++) {
            long hash = 0;
            for (Vector vector : block.vectors()) {
                hash = (hash + (vector.isNull(row) ? MULTIPLIER : bits(vector, row))) * MULTIPLIER;
                hash ^= hash >>> Integer.SIZE;
            }
            sum += hash;
        }
        return sum;
    }

    private static long bits(Vector vector, int row) {
        if (vector instanceof Vector.Longs longs) {
            return longs.values()[row];
        }
        if (vector instanceof Vector.Doubles doubles) {
            return bits(doubles.values()[row]);
        }
        // When a column widens to text, a number keeps its stored spelling: 1 on one member may be 1.0 on another.
        String text = Objects.toString(vector.get(row));
        double number = ScalarValues.parseDouble(text);
        return Double.isNaN(number) ? text.hashCode() : bits(number);
    }

    /** SQLite does not keep the sign of a zero. */
    private static long bits(double value) {
        return Double.doubleToLongBits(value + 0.0);
    }
}
