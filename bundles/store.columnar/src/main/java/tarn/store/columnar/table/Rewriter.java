package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.store.Receipt;
import tarn.api.store.Write;
import tarn.columns.compute.Blocks;
import tarn.columns.compute.Selection;
import tarn.jdbc.DatabaseFile.Durability;
import tarn.jdbc.Receipts;
import tarn.jdbc.SqlDatabase;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkEncoder;
import tarn.store.columnar.chunk.ChunkEncoder.Stage;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.chunk.EncodedChunk;
import tarn.store.columnar.chunk.Outline;
import tarn.store.columnar.chunk.PartCache;
import tarn.store.columnar.chunk.Rollup;
import tarn.store.columnar.chunk.RollupEncoder;
import tarn.store.columnar.chunk.TimeGrid;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkList;
import tarn.store.columnar.scan.Remainder;
import tarn.store.columnar.scan.RollupScan;
import tarn.store.columnar.scan.Sieve;

/** Replaces some of a table's chunks with others, in one commit. The caller holds the table's rewriting lock. */
final class Rewriter {
    private final ChunkFile file;
    private final Space space;
    private final PartCache cache;

    Rewriter(ChunkFile file, Space space, PartCache cache) {
        this.file = file;
        this.space = space;
        this.cache = cache;
    }

    /** Joins neighbouring loose chunks into one. */
    void merge(Table table, List<Chunk> run) {
        try (Draft draft = new Draft(file, space)) {
            Block rows = join(
                    run.stream().map(chunk -> reader(table, chunk).allColumns()).toList());
            Draft.Unplaced merged = draft.add(ChunkEncoder.encode(rows, timeColumn(table), Stage.MERGED));
            replaceRun(table, draft, run, List.of(merged));
        }
    }

    /** Cuts the first loose chunks on time boundaries. Only one new chunk is in memory at a time. */
    void settle(Table table, List<Chunk> run) {
        if (run.stream().anyMatch(chunk -> chunk.outline().size().hasOversizeText())) {
            settleUncut(table, run);
            return;
        }
        TableState state = table.state();
        String timeColumn = timeColumn(table);
        int capacity = CompactionPolicy.size(run).rowsPerChunk(state.width());
        List<Draft.Unplaced> chunks = new ArrayList<>();
        try (Draft draft = new Draft(file, space)) {
            for (Cutter.Piece piece : Cutter.cut(times(table, run, timeColumn), capacity, reached(state))) {
                Stage stage = piece.settled() ? Stage.SETTLED : Stage.MERGED;
                chunks.add(draft.add(ChunkEncoder.encode(gather(table, run, piece.rows()), timeColumn, stage)));
            }
            replaceRun(table, draft, run, chunks);
        }
    }

    /** Reads nothing: rewriting a row of many megabytes would take the memory that the next such row needs to load. */
    private void settleUncut(Table table, List<Chunk> run) {
        List<Chunk> settled = run.stream()
                .map(chunk ->
                        new Chunk(chunk.id(), chunk.position(), chunk.outline().asSettled()))
                .toList();
        file.inTurn(() -> {
            TableState next = table.state().replace(run, settled);
            file.commit(
                    Durability.DEFERRED,
                    session -> ChunkList.replace(session, table.id(), List.of(), settled, next.tally()));
            space.publish(table, next, List.of());
        });
        run.forEach(cache::forget);
    }

    /** Gives a run of settled chunks its rollup, or returns false if that has to wait. */
    boolean rollUp(Table table, List<Chunk> run) {
        TableState state = table.state();
        RollupScan scan = new RollupScan(run, state.rollups(), chunk -> reader(table, chunk));
        EncodedChunk encoded = RollupEncoder.encode(
                Outline.of(run),
                state.schema(),
                reader(table, Collections.max(run, Comparator.comparingInt(Chunk::rows))),
                scan);
        if (scan.gaveWay()) {
            return false;
        }
        try (Draft draft = new Draft(file, space)) {
            Rollup added = Rollup.of(draft.add(encoded).id(), run);
            List<Rollup> removed = state.rollups().replacedBy(added);
            file.inTurn(() -> {
                TableState next = table.state().replaceRollups(removed, List.of(added));
                draft.commit(Durability.DEFERRED, session -> {
                    ChunkList.retire(session, removed);
                    ChunkList.addRollup(session, table.id(), added);
                });
                space.publish(table, next, removed.stream().map(Rollup::summary).toList());
            });
        }
        return true;
    }

    /** Drops the chunks that wholly meet a condition, rewrites those that partly do, and returns the count of rows. */
    long delete(Table table, Expr condition, List<Receipt> receipts) {
        table.parts().requireWhole(table.state());
        Sieve sieve = new Sieve(condition);
        List<Chunk> removed = new ArrayList<>();
        List<Chunk> added = new ArrayList<>();
        long deleted = 0;
        try (Draft draft = new Draft(file, space)) {
            for (Chunk chunk : table.state().chunks()) {
                ChunkReader reader = reader(table, chunk);
                Remainder remainder = sieve.remainder(reader);
                Selection doomed = remainder == null ? Selection.all(0) : remainder.select(reader);
                if (doomed.count() > 0) {
                    deleted += doomed.count();
                    removed.add(chunk);
                }
                if (doomed.count() > 0 && doomed.count() < chunk.rows()) {
                    added.add(inPlaceOf(table, chunk, without(reader.allColumns(), doomed), draft));
                }
            }
            replace(table, draft, removed, added, Durability.SYNCED, receipts);
        }
        return deleted;
    }

    /** Makes damaged summaries again from their rows, and gives up damaged rollups. Returns whether there were any. */
    boolean renewSummaries(Table table) {
        List<Chunk> rollups = table.parts().damaged(TableParts.Harm.ROLLUP);
        if (!rollups.isEmpty()) {
            file.inTurn(() -> {
                List<Rollup> removed = table.state().rollups().all().stream()
                        .filter(rollup -> rollups.contains(rollup.summary()))
                        .toList();
                file.commit(Durability.DEFERRED, session -> ChunkList.retire(session, removed));
                space.publish(table, table.state().replaceRollups(removed, List.of()), rollups);
            });
        }
        List<Chunk> chunks = table.parts().damaged(TableParts.Harm.SUMMARY);
        chunks.forEach(chunk -> renew(table, chunk));
        return !rollups.isEmpty() || !chunks.isEmpty();
    }

    /** Stores a chunk anew, unless its rows are neither sound on disk nor in the cache. Returns whether it did. */
    boolean renew(Table table, Chunk chunk) {
        Optional<Block> rows = Damaged.unless(() -> reader(table, chunk).allColumns());
        rows.ifPresent(sound -> refill(table, chunk, sound));
        return rows.isPresent();
    }

    /** Puts rows, no more than it had, in a chunk's place. */
    void refill(Table table, Chunk chunk, Block rows) {
        try (Draft draft = new Draft(file, space)) {
            List<Chunk> added = rows.rows() == 0 ? List.of() : List.of(inPlaceOf(table, chunk, rows, draft));
            replace(table, draft, List.of(chunk), added, Durability.SYNCED, List.of());
        }
    }

    /**
     * Adds the rows that the table has lost, drops the chunks that they were in, and takes its list as whole again.
     *
     * @param wanted asked once the rows have been read; false leaves the table as it is
     */
    boolean complete(Table table, List<Chunk> removed, Rows rows, BooleanSupplier wanted) {
        try (Draft draft = new Draft(file, space)) {
            Write write = new Write(table.name(), table.state().schema(), rows, List.of(), null);
            List<Draft.Unplaced> chunks = Chunker.encode(write, draft);
            if (!wanted.getAsBoolean()) {
                return false;
            }
            file.inTurn(() -> {
                List<Chunk> added = Draft.place(chunks, table.state().nextPosition());
                TableState next = table.state().replace(removed, added).recounted();
                commit(table, next, removed, added, update -> draft.commit(Durability.SYNCED, update));
            });
            return true;
        }
    }

    ChunkReader reader(Table table, Chunk chunk) {
        return new ChunkReader(chunk, table.parts(), cache, ChunkReader.LAST_READING);
    }

    private static Chunk inPlaceOf(Table table, Chunk chunk, Block rows, Draft draft) {
        Stage stage = chunk.outline().settled() ? Stage.SETTLED : Stage.MERGED;
        Draft.Unplaced other = draft.add(ChunkEncoder.encode(join(List.of(rows)), timeColumn(table), stage));
        return new Chunk(other.id(), chunk.position(), other.outline());
    }

    private void replaceRun(Table table, Draft draft, List<Chunk> run, List<Draft.Unplaced> chunks) {
        replace(table, draft, run, Draft.place(chunks, run.get(0).position()), Durability.DEFERRED, List.of());
    }

    private void replace(
            Table table,
            Draft draft,
            List<Chunk> removed,
            List<Chunk> added,
            Durability durability,
            List<Receipt> receipts) {
        file.inTurn(() -> commit(
                table,
                table.state().replace(removed, added),
                removed,
                added,
                update -> draft.commit(durability, session -> {
                    update.run(session);
                    Receipts.store(session, receipts);
                })));
    }

    private void commit(
            Table table,
            TableState next,
            List<Chunk> removed,
            List<Chunk> added,
            Consumer<SqlDatabase.Update> committer) {
        committer.accept(session -> {
            ChunkList.retire(session, table.state().rollupsOver(removed));
            ChunkList.replace(session, table.id(), removed, added, next.tally());
        });
        space.publish(table, next, table.state().withRollups(removed));
    }

    /** The time of every row, with the least possible one standing for none. */
    private long[] times(Table table, List<Chunk> run, String timeColumn) {
        long[] times = new long[Math.toIntExact(CompactionPolicy.size(run).rows())];
        Set<Expr.Ref> wanted = Set.of(new Expr.Ref(timeColumn, ColumnType.TIMESTAMP));
        int at = 0;
        for (Chunk chunk : run) {
            Vector stored = reader(table, chunk).columns(wanted).find(timeColumn);
            for (int row = 0; row < chunk.rows(); row++) {
                times[at++] = stored instanceof Vector.Longs longs && !longs.isNull(row)
                        ? longs.values()[row]
                        : Long.MIN_VALUE;
            }
        }
        return times;
    }

    /** Reads rows that are numbered, in ascending order, through a run of chunks. */
    private Block gather(Table table, List<Chunk> run, Cutter.Rows rows) {
        List<Block> pieces = new ArrayList<>();
        int[] positions = new int[rows.count()];
        int next = 0;
        int first = 0;
        for (Chunk chunk : run) {
            int count = 0;
            while (next < rows.count() && rows.get(next) < first + chunk.rows()) {
                positions[count++] = rows.get(next++) - first;
            }
            if (count > 0) {
                Block source = reader(table, chunk).allColumns();
                pieces.add(count == chunk.rows() ? source : Blocks.take(source, positions, count));
            }
            first += chunk.rows();
        }
        return join(pieces);
    }

    /** Copies even a lone block, which drops the texts that it no longer uses. */
    private static Block join(List<Block> blocks) {
        return Blocks.concat(
                blocks, blocks.stream().map(Block::schema).distinct().reduce(Schema.EMPTY, Schema::merge));
    }

    private static Block without(Block block, Selection unwanted) {
        int[] gone = unwanted.rows();
        int[] kept = new int[block.rows() - unwanted.count()];
        int passed = 0;
        for (int row = 0; row < block.rows(); row++) {
            if (passed < unwanted.count() && gone[passed] == row) {
                passed++;
            } else {
                kept[row - passed] = row;
            }
        }
        return Blocks.take(block, kept, kept.length);
    }

    private static long reached(TableState state) {
        List<Chunk> settled = state.settled();
        return !settled.isEmpty()
                        && settled.get(settled.size() - 1).outline().times().least() instanceof Long least
                ? least
                : Long.MIN_VALUE;
    }

    private static String timeColumn(Table table) {
        return TimeGrid.column(table.state().schema());
    }
}
