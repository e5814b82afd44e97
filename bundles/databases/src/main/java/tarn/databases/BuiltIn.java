package tarn.databases;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.query.Fragment;
import tarn.columns.compute.FragmentRunner;
import tarn.columns.compute.VectorBuilder;

/** A read-only database whose rows are made when they are asked for. Its tables all have the same columns. */
abstract class BuiltIn {
    private static final int BLOCK_ROWS = 1_024;

    /** What its rows are, to complete "it shows …". */
    abstract String shows();

    abstract Set<String> tables();

    abstract Schema schema();

    abstract void rows(String table, Cancellation cancellation, Consumer<List<Object>> reader);

    boolean has(String table) {
        return tables().contains(table);
    }

    final void scan(Fragment fragment, Cancellation cancellation, BlockSink sink) {
        if (!has(fragment.table())) {
            return;
        }
        try (FragmentRunner runner = new FragmentRunner(fragment, sink)) {
            List<List<Object>> rows = new ArrayList<>();
            boolean[] wanted = {true};
            rows(fragment.table(), cancellation, row -> {
                if (wanted[0] && rows.add(row) && rows.size() == BLOCK_ROWS) {
                    wanted[0] = runner.accept(block(rows));
                    rows.clear();
                }
            });
            if (!rows.isEmpty()) {
                runner.accept(block(rows));
            }
            runner.finish();
        }
    }

    private Block block(List<List<Object>> rows) {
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
