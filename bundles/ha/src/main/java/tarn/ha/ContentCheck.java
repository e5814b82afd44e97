package tarn.ha;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.HashMap;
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
import tarn.api.store.Databases;
import tarn.api.store.Holdings;
import tarn.columns.compute.Values;

/** Compares the rows that two members both hold of a table, by a digest that does not depend on their order. */
record ContentCheck(Databases databases, Shelf shelf, Link link) {
    static final String IN_SYNC = "in sync";

    /** A drop may reach one member first, so a difference is checked again. */
    private static final int ATTEMPTS = 2;

    /** The golden ratio as a 64-bit fraction, which spreads nearby values far apart. */
    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

    /** Some columns of the rows within some holdings. */
    record Scope(TableKey table, Map<Integer, Long> holdings, Schema columns) {
        void write(DataOutputStream out) throws IOException {
            Wire.writeHoldings(out, Map.of(table, holdings));
            Wire.writeSchema(out, columns);
        }

        static Scope read(DataInputStream in) throws IOException {
            var only = Wire.readHoldings(in).entrySet().iterator().next();
            return new Scope(only.getKey(), only.getValue(), Wire.readSchema(in));
        }
    }

    /** What {@code test cluster data} says of a replica. */
    String verdict(Replica replica, TableKey table, Cancellation cancellation) {
        try {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                if (agrees(replica, table, cancellation)) {
                    return IN_SYNC;
                }
            }
            return "differs";
        } catch (TarnException failure) {
            cancellation.check();
            return "not compared: " + failure.getMessage();
        }
    }

    private boolean agrees(Replica replica, TableKey table, Cancellation cancellation) {
        Map<Integer, Long> common = new HashMap<>(shelf.holdings(table));
        common.replaceAll(
                (origin, rowId) -> Math.min(rowId, replica.holdings(table).getOrDefault(origin, 0L)));
        Scope scope = new Scope(table, common, shelf.replicates(table.dbms()) ? schema(table) : Schema.EMPTY);
        return digest(scope, cancellation) == link.digest(replica.member(), scope);
    }

    long digest(Scope scope, Cancellation cancellation) {
        long[] sum = {0};
        if (!scope.columns().columns().isEmpty()
                && shelf.replicates(scope.table().dbms())) {
            List<Expr> outputs =
                    scope.columns().columns().stream().map(Expr::column).toList();
            Fragment rows = new Fragment(
                    scope.table().table(),
                    Holdings.rowsOf(scope.holdings()),
                    new Fragment.Select(outputs, List.of(), Fragment.Select.ALL));
            databases.scanStored(scope.table().dbms(), rows, cancellation, block -> {
                sum[0] += digest(block);
                return true;
            });
        }
        return sum[0];
    }

    private Schema schema(TableKey table) {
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
        // A number in a column that turned to text is spelled as it was stored, which may be 1 here and 1.0 there.
        String text = Objects.toString(vector.get(row));
        double number = Values.number(text);
        return Double.isNaN(number) ? text.hashCode() : bits(number);
    }

    /** SQLite does not keep the sign of a zero. */
    private static long bits(double value) {
        return Double.doubleToLongBits(value + 0.0);
    }
}
