package tarn.store.columnar.table;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.store.Receipt;
import tarn.columns.compute.Blocks;
import tarn.columns.compute.Selection;
import tarn.jdbc.DatabaseFile;
import tarn.jdbc.DatabaseFile.Durability;
import tarn.jdbc.Receipts;
import tarn.jdbc.Session;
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
import tarn.store.columnar.file.Catalog;
import tarn.store.columnar.scan.Remainder;
import tarn.store.columnar.scan.RollupScan;
import tarn.store.columnar.scan.Sieve;

/** Replaces some of a table's chunks with others, in one commit. The caller holds the table's rewriting lock. */
final class Rewriter {
    private final DatabaseFile file;
    private final Space space;
    private final PartCache cache;

    Rewriter(DatabaseFile file, Space space, PartCache cache) {
        this.file = file;
        this.space = space;
        this.cache = cache;
    }

    /** Joins neighbouring loose chunks into one. */
    void merge(Table table, List<Chunk> run) {
        try (Draft draft = new Draft(file, space)) {
            Block rows =
                    join(run.stream().map(chunk -> reader(chunk).allColumns()).toList());
            Draft.Unplaced merged = draft.add(ChunkEncoder.encode(rows, timeColumn(table), Stage.MERGED));
            replaceRun(table, draft, run, List.of(merged));
        }
    }

    /** Cuts the first loose chunks on time boundaries. Only one new chunk is in memory at a time. */
    void settle(Table table, List<Chunk> run) {
        TableState state = table.state();
        String timeColumn = timeColumn(table);
        int capacity = CompactionPolicy.size(run).rowsPerChunk(state.width());
        List<Draft.Unplaced> chunks = new ArrayList<>();
        try (Draft draft = new Draft(file, space)) {
            for (Cutter.Piece piece : Cutter.cut(times(run, timeColumn), capacity, reached(state))) {
                Stage stage = piece.settled() ? Stage.SETTLED : Stage.MERGED;
                chunks.add(draft.add(ChunkEncoder.encode(gather(run, piece.rows()), timeColumn, stage)));
            }
            replaceRun(table, draft, run, chunks);
        }
    }

    /** Gives a run of settled chunks its rollup, or returns false if that has to wait. */
    boolean rollUp(Table table, List<Chunk> run) {
        TableState state = table.state();
        RollupScan scan = new RollupScan(run, state.rollups(), this::reader);
        EncodedChunk encoded = RollupEncoder.encode(
                Outline.of(run),
                state.schema(),
                reader(Collections.max(run, Comparator.comparingInt(Chunk::rows))),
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
                    retire(session, removed);
                    Catalog.addRollup(
                            session, table.id(), new Catalog.Run(added.summary().id(), added.first(), added.last()));
                });
                space.publish(table, next, removed.stream().map(Rollup::summary).toList());
            });
        }
        return true;
    }

    /** Drops the chunks that wholly meet a condition, rewrites those that partly do, and returns the count of rows. */
    long delete(Table table, Expr condition, List<Receipt> receipts) {
        Sieve sieve = new Sieve(condition);
        List<Chunk> removed = new ArrayList<>();
        List<Chunk> added = new ArrayList<>();
        long deleted = 0;
        try (Draft draft = new Draft(file, space)) {
            for (Chunk chunk : table.state().chunks()) {
                ChunkReader reader = reader(chunk);
                Remainder remainder = sieve.remainder(reader);
                Selection doomed = remainder == null ? Selection.all(0) : remainder.select(reader);
                if (doomed.count() > 0) {
                    deleted += doomed.count();
                    removed.add(chunk);
                }
                if (doomed.count() > 0 && doomed.count() < chunk.rows()) {
                    Stage stage = chunk.outline().settled() ? Stage.SETTLED : Stage.MERGED;
                    Block rest = join(List.of(without(reader.allColumns(), doomed)));
                    Draft.Unplaced smaller = draft.add(ChunkEncoder.encode(rest, timeColumn(table), stage));
                    added.addAll(Draft.place(List.of(smaller), chunk.position()));
                }
            }
            replace(
                    table,
                    removed,
                    added,
                    () -> draft.commit(Durability.SYNCED, session -> {
                        for (Chunk chunk : removed) {
                            Catalog.retireChunks(session, table.id(), chunk.position(), chunk.position());
                        }
                        retire(session, table.state().rollupsOver(removed));
                        Draft.list(session, table, added);
                        Receipts.store(session, receipts);
                    }));
        }
        return deleted;
    }

    private void replaceRun(Table table, Draft draft, List<Chunk> run, List<Draft.Unplaced> chunks) {
        long first = run.get(0).position();
        List<Chunk> added = Draft.place(chunks, first);
        replace(
                table,
                run,
                added,
                () -> draft.commit(Durability.DEFERRED, session -> {
                    Catalog.retireChunks(
                            session, table.id(), first, run.get(run.size() - 1).position());
                    Draft.list(session, table, added);
                }));
    }

    private void replace(Table table, List<Chunk> removed, List<Chunk> added, Runnable commit) {
        file.inTurn(() -> {
            TableState next = table.state().replace(removed, added);
            commit.run();
            space.publish(table, next, table.state().withRollups(removed));
        });
    }

    private static void retire(Session session, List<Rollup> rollups) throws SQLException {
        for (Rollup rollup : rollups) {
            Catalog.retireRollup(session, rollup.summary().id());
        }
    }

    private ChunkReader reader(Chunk chunk) {
        return new ChunkReader(chunk, file, cache, ChunkReader.LAST_READING);
    }

    /** The time of every row, with the least possible one standing for none. */
    private long[] times(List<Chunk> run, String timeColumn) {
        long[] times = new long[Math.toIntExact(CompactionPolicy.size(run).rows())];
        Set<Expr.Ref> wanted = Set.of(new Expr.Ref(timeColumn, ColumnType.TIMESTAMP));
        int at = 0;
        for (Chunk chunk : run) {
            Vector stored = reader(chunk).columns(wanted).find(timeColumn);
            for (int row = 0; row < chunk.rows(); row++) {
                times[at++] = stored instanceof Vector.Longs longs && !longs.isNull(row)
                        ? longs.values()[row]
                        : Long.MIN_VALUE;
            }
        }
        return times;
    }

    /** Reads rows that are numbered, in ascending order, through a run of chunks. */
    private Block gather(List<Chunk> run, Cutter.Rows rows) {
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
                Block source = reader(chunk).allColumns();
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
