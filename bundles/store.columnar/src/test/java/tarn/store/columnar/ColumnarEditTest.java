package tarn.store.columnar;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSet;
import tarn.api.store.Write;
import tarn.columns.testing.NaiveModel;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.table.TableState;

/** What an edit does to chunks, space and the scans around it. */
class ColumnarEditTest {
    private static final int ROWS = 300_000;
    private static final Schema SCHEMA = SampleReadings.block(0, 1).schema();

    @RegisterExtension
    final ColumnarStoreFixture subject = new ColumnarStoreFixture(false);

    @Test
    void anEditRewritesOnlyTheChunksOfItsRows() {
        load(ROWS);
        List<Chunk> before = chunks();
        delete(id -> id == 100_000 || id == ROWS - 1);
        assertEquals(before.size(), chunks().size());
        assertEquals(
                2, chunks().stream().filter(chunk -> !before.contains(chunk)).count());
    }

    @Test
    void deletedRowsGiveTheirSpaceBackAndLeftoversAreMerged() {
        load(ROWS);
        long bytes = subject.diskBytes();
        assertTrue(state().sealed().size() > 2);

        delete(id -> id % 100 != 7);

        assertTrue(subject.diskBytes() < bytes / 10);
        subject.compact();
        assertEquals(1, state().sealed().size());
        subject.restart();
        assertEquals(ROWS / 100, count(null));
        assertEquals(ROWS / 100, count(SampleReadings.compare(SampleReadings.DEVICE, Op.EQUAL, "device-7")));
    }

    @Test
    void aScanThatHasBegunSeesTheRowsAsTheyWere() {
        load(ROWS);
        Fragment ids = new Fragment(
                "t", null, new Fragment.Select(List.of(SampleReadings.ROW_ID), List.of(), Fragment.Select.ALL));
        AtomicLong seen = new AtomicLong();
        subject.store().scan(subject.database(), ids, new Cancellation(), block -> {
            if (seen.getAndAdd(block.rows()) == 0) {
                delete(id -> true);
            }
            return true;
        });
        assertEquals(ROWS, seen.get());
        assertEquals(0, count(null));
    }

    @Test
    void rowsAreReplacedWholeWhileCompactionAndScansRun() {
        load(5_000);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            for (int from = 5_000; from < 25_000; from += 100) {
                RowSet oldest = new RowSet();
                oldest.addRange(1, from - 5_000, from - 4_901);
                write(Rows.of(List.of(SampleReadings.block(from, 100))), RowEdit.deleting(oldest));
            }
        });
        while (!writer.isDone()) {
            subject.compact();
            assertEquals(5_000, count(null));
        }
        writer.join();
        subject.restart();
        assertEquals(5_000, count(SampleReadings.compare(SampleReadings.ROW_ID, Op.GREATER_OR_EQUAL, 20_000L)));
        assertEquals(List.of(), subject.verify().damage());
    }

    @Test
    void shuffledValuesThatOutgrowMemoryAndTheirChunkAreAllApplied() {
        int rows = 20_000;
        load(rows);
        List<Long> order = new ArrayList<>(LongStream.range(0, rows).boxed().toList());
        Collections.shuffle(order, new Random(3));
        Rows values = reader -> IntStream.range(0, rows / 1_000).forEach(part -> {
            VectorBuilder ids = new VectorBuilder(ColumnType.INT);
            VectorBuilder texts = new VectorBuilder(ColumnType.TEXT);
            for (long id : order.subList(part * 1_000, (part + 1) * 1_000)) {
                ids.addLong(id);
                texts.addText(longText(id));
            }
            reader.accept(new Block(
                    1_000,
                    List.of("device", "tsd_name", "row_id"),
                    List.of(texts.build(), VectorOps.constant(ColumnType.TEXT, "1", 1_000), ids.build())));
        });
        RowSet all = new RowSet();
        all.addRange(1, 0, rows - 1);

        write(Rows.of(List.of()), new RowEdit(new RowSet(), all, values));

        assertTrue(chunks().size() > 2);
        subject.restart();
        Fragment devices = new Fragment(
                "t", null, new Fragment.Select(List.of(SampleReadings.DEVICE), List.of(), Fragment.Select.ALL));
        assertTrue(LongStream.range(0, rows)
                .mapToObj(id -> List.of(longText(id)))
                .toList()
                .equals(NaiveModel.rows(subject.scan(devices))));
    }

    private static String longText(long id) {
        byte[] bytes = new byte[450];
        new Random(id).nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }

    private void load(int rows) {
        subject.write("t", SampleReadings.block(0, rows));
        subject.compact();
    }

    private void delete(LongPredicate rowIds) {
        RowSet rows = new RowSet();
        LongStream.range(0, ROWS).filter(rowIds).forEach(id -> rows.add(1, id));
        write(Rows.of(List.of()), RowEdit.deleting(rows));
    }

    private void write(Rows rows, RowEdit edit) {
        subject.store()
                .write(subject.database(), List.of(new Write("t", SCHEMA, rows, List.of(), null).withEdit(edit)));
    }

    private long count(@Nullable Expr filter) {
        Fragment.Group group = new Fragment.Group(List.of(), List.of(SampleReadings.COUNT));
        List<Block> result = NaiveModel.merged(group, subject.scan(new Fragment("t", filter, group)));
        return VectorOps.longs(result.get(0).vectors().get(0))[0];
    }

    private List<Chunk> chunks() {
        return state().chunks();
    }

    private TableState state() {
        return Objects.requireNonNull(
                        subject.store().openDatabase(subject.database()).table("t"))
                .state();
    }
}
