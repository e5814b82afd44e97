package tarn.store.columnar;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.api.store.Write;
import tarn.columns.testing.NaiveModel;
import tarn.columns.vector.VectorOps;

/** A small database with every kind of thing in it: sealed, unsealed and packed chunks, a rollup, and receipts. */
final class SampleDatabase {
    static final int ROWS = 6_000;

    static final List<Fragment> QUERIES = List.of(
            all("t"),
            all("small"),
            SampleReadings.grouped(),
            SampleReadings.grouped(SampleReadings.SITE),
            SampleReadings.grouped(SampleReadings.seconds(10)),
            new Fragment("t", null, new Fragment.Group(List.of(), List.of(SampleReadings.COUNT))),
            all("t").and(SampleReadings.compare(SampleReadings.ROW_ID, Op.GREATER, ROWS - 1_000L)));

    /** A chunk holds about a thousand rows with a note this long, so a few rows make many chunks. */
    private static final String PADDING = "x".repeat(4_000);

    private SampleDatabase() {}

    static void load(ColumnarStoreFixture subject) {
        for (int from = 0; from < ROWS; from += 1_000) {
            write(subject, "t", from, 1_000);
        }
        write(subject, "small", 0, 20);
        subject.compact();
        write(subject, "small", 20, 5);
    }

    /** Writes the rows after a row id as one batch of member 1. */
    static void write(ColumnarStoreFixture subject, String table, int after, int count) {
        Block readings = SampleReadings.block(after + 1, count);
        long batch = table.length() * 1_000_000L + after;
        List<String> names = new ArrayList<>(readings.names());
        List<Vector> vectors = new ArrayList<>(readings.vectors());
        vectors.set(names.indexOf("tsd_id"), VectorOps.constant(ColumnType.INT, batch, count));
        if (count >= 1_000 && after < ROWS) {
            names.add("note");
            String[] notes = IntStream.range(after, after + count)
                    .mapToObj(n -> PADDING + n)
                    .toArray(String[]::new);
            vectors.add(
                    new Vector.Texts(ColumnType.TEXT, IntStream.range(0, count).toArray(), notes, null));
        }
        Block block = new Block(count, names, vectors);
        Receipt receipt = new Receipt(new BatchId(1, batch), table, "0", "0", "0", 0, count, after + count, Map.of());
        subject.store()
                .write(
                        subject.database(),
                        List.of(new Write(table, block.schema(), Rows.of(List.of(block)), List.of(receipt), null)));
    }

    static Fragment all(String table) {
        List<Expr> columns = SampleReadings.block(0, 1).schema().columns().stream()
                .map(Expr::column)
                .toList();
        return new Fragment(table, null, new Fragment.Select(columns, List.of(), Fragment.Select.ALL));
    }

    static List<List<String>> answers(ColumnarStoreFixture subject) {
        return QUERIES.stream().map(query -> answer(subject, query)).toList();
    }

    /** A line for each row, in no store's order. */
    static List<String> answer(ColumnarStoreFixture subject, Fragment query) {
        List<Block> blocks = subject.scan(query);
        List<String> lines = new ArrayList<>();
        for (Block block : query.shape() instanceof Fragment.Group group ? NaiveModel.merged(group, blocks) : blocks) {
            for (int row = 0; row < block.rows(); row++) {
                StringBuilder line = new StringBuilder();
                for (Vector vector : block.vectors()) {
                    line.append(vector.get(row)).append(' ');
                }
                lines.add(line.toString());
            }
        }
        Collections.sort(lines);
        return lines;
    }
}
