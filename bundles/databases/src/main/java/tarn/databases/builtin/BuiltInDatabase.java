package tarn.databases.builtin;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.query.Fragment;
import tarn.columns.fragment.FragmentRunner;
import tarn.columns.vector.VectorBuilder;

/** A read-only database whose rows are generated on demand. Its tables all have the same columns. */
public abstract class BuiltInDatabase {
    private static final int BLOCK_ROWS = 1_024;

    /** Describes the rows for messages. It completes the sentence "it shows …". */
    public abstract String description();

    public abstract Set<String> tables();

    public abstract Schema schema();

    /**
     * Passes the table's rows to the reader until it returns false. Rows that the fragment does not need may be
     * skipped.
     */
    abstract void readRows(Fragment fragment, Cancellation cancellation, Predicate<List<Object>> reader);

    public boolean hasTable(String table) {
        return tables().contains(table);
    }

    public final void scan(Fragment fragment, Cancellation cancellation, BlockSink sink) {
        if (!hasTable(fragment.table())) {
            return;
        }
        try (FragmentRunner runner = new FragmentRunner(fragment, sink)) {
            List<List<Object>> rows = new ArrayList<>();
            readRows(fragment, cancellation, row -> {
                rows.add(row);
                if (rows.size() < BLOCK_ROWS) {
                    return true;
                }
                Block full = toBlock(rows);
                rows.clear();
                return runner.accept(full);
            });
            if (!rows.isEmpty()) {
                runner.accept(toBlock(rows));
            }
            runner.finish();
        }
    }

    private Block toBlock(List<List<Object>> rows) {
        List<Column> columns = schema().columns();
        List<Vector> vectors = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            VectorBuilder values = new VectorBuilder(columns.get(i).type());
            for (List<Object> row : rows) {
                values.add(row.get(i));
            }
            vectors.add(values.build());
        }
        return new Block(rows.size(), columns.stream().map(Column::name).toList(), vectors);
    }
}
