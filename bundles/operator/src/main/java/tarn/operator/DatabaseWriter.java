package tarn.operator;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.BatchId;
import tarn.api.store.Databases;
import tarn.api.store.Receipt;
import tarn.api.store.Segment;
import tarn.api.store.Write;
import tarn.columns.time.Timestamps;
import tarn.kit.concurrent.GroupCommitter.QueueLimits;
import tarn.kit.concurrent.GroupCommitter;

/** Commits the loads of one database, a group at a time, whatever their tables. */
final class DatabaseWriter {
    private static final int MAX_QUEUED_LOADS = 1_024;

    private final String dbms;
    private final Services services;
    private final Databases databases;
    private final GroupCommitter<Load> queue;
    private final Buffers buffers;
    private final ReentrantLock turn = new ReentrantLock(true);
    private final Map<String, Long> lastRowIds = new LinkedHashMap<>();

    DatabaseWriter(String dbms, Services services) {
        this.dbms = dbms;
        this.services = services;
        this.databases = services.databases();
        this.queue = new GroupCommitter<>(
                this::commit, new QueueLimits(MAX_QUEUED_LOADS, services.patience(), this::notKeepingUp));
        this.buffers = new Buffers(dbms, services);
    }

    GroupCommitter<Load> queue() {
        return queue;
    }

    /** For reading. To change the buffers, use {@link #betweenCommits}. */
    Buffers buffers() {
        return buffers;
    }

    void betweenCommits(Consumer<Buffers> change) {
        try {
            if (!turn.tryLock(services.patience().toMillis(), TimeUnit.MILLISECONDS)) {
                throw new TarnException(ErrorCode.BUSY, "Database '" + dbms + "' is busy. Try again shortly.");
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            return;
        }
        try {
            change.accept(buffers);
        } finally {
            turn.unlock();
        }
    }

    private TarnException notKeepingUp() {
        return new TarnException(
                ErrorCode.BUSY,
                "Database '" + dbms + "' is not keeping up, so these rows were not stored. Send them again shortly.");
    }

    /** The turn ends once the rows are stored here, so the next group does not wait for their copies. */
    private void commit(List<Load> group, Runnable handOver) {
        turn.lock();
        try {
            attempt(group, () -> {
                turn.unlock();
                handOver.run();
            });
        } finally {
            if (turn.isHeldByCurrentThread()) {
                turn.unlock();
            }
        }
    }

    private void attempt(List<Load> group, Runnable endTurn) {
        try {
            new Attempt(services.originFor(dbms, group.stream().map(Load::table).toList())).run(group, endTurn);
        } catch (TarnException failure) {
            if (group.size() == 1 || failure.code().passing()) {
                group.forEach(load -> load.fail(failure));
            } else {
                // Rows that the store will not take must not sink the other callers'.
                group.stream().filter(load -> !load.settled()).forEach(load -> attempt(List.of(load), () -> {}));
            }
        } catch (RuntimeException | OutOfMemoryError failure) {
            group.forEach(load -> load.fail(failure));
        }
    }

    /** One transaction. */
    private final class Attempt {
        private final int member;
        private final long now = Timestamps.now();
        private final Map<String, TableDraft> drafts = new LinkedHashMap<>();
        private final List<Long> newIds = new ArrayList<>();
        private final List<String> newTables = new ArrayList<>();

        Attempt(int member) {
            this.member = member;
        }

        void run(List<Load> group, Runnable endTurn) {
            int copies;
            try {
                group.forEach(this::place);
                List<Segment> segments = new ArrayList<>();
                drafts.values().forEach(draft -> segments.addAll(draft.segments()));
                copies = services.commit(dbms, segments, () -> {
                    takeNote(segments);
                    endTurn.run();
                });
            } catch (RuntimeException | OutOfMemoryError failure) {
                newIds.forEach(id -> services.archive().cancel(dbms, id));
                throw failure;
            }
            for (TableDraft draft : drafts.values()) {
                draft.placed().forEach(placed -> placed.load().succeed(false, copies));
                draft.duplicates().forEach(load -> load.succeed(true, copies));
            }
        }

        /** The rows are stored by now, so a failure here must neither reach their senders nor stop their copies. */
        private void takeNote(List<Segment> segments) {
            try {
                drafts.values().forEach(this::takeNote);
                for (Segment segment : Segment.withRows(segments)) {
                    if (Objects.requireNonNull(drafts.get(segment.table())).bytes() <= RecentCommits.LARGEST_BYTES) {
                        services.recent().add(dbms, segment);
                    }
                }
            } catch (RuntimeException | OutOfMemoryError failure) {
                LoggerFactory.getLogger(DatabaseWriter.class).warn("Cannot take note of a commit to {}", dbms, failure);
            }
        }

        private void takeNote(TableDraft draft) {
            for (TableDraft.Placed placed : draft.placed()) {
                lastRowIds.put(placed.load().table(), placed.receipt().lastRowId());
                buffers.committed(placed, draft.settled(), now);
                services.statistics().loaded(placed, draft.immediate(), now);
            }
            draft.duplicates().forEach(load -> services.statistics().repeated(load, now));
        }

        private void place(Load load) {
            TableDraft draft = drafts.computeIfAbsent(load.table(), this::draft);
            if (load.once() && repeats(load, draft)) {
                return;
            }
            Schema grown;
            try {
                grown = admit(load, draft);
            } catch (TarnException refusal) {
                load.fail(refusal);
                return;
            }
            if (load.batch().rowCount() > 0) {
                draft.add(load, grown, this::nextId);
            } else {
                Schema schema = Schemas.withSystemColumns(load.batch().schema());
                databases.write(dbms, List.of(new Write(load.table(), schema, Rows.of(List.of()), List.of(), null)));
                services.topology().publish(dbms, load.table(), schema);
                load.succeed(false, 0);
            }
        }

        private TableDraft draft(String table) {
            long after = databases.holdings(dbms, table).getOrDefault(member, 0L);
            boolean exists = databases.schema(dbms, table).isPresent();
            if (!exists) {
                buffers.seal(table);
            }
            if (lastRowIds.getOrDefault(table, -1L) != after) {
                // This run did not write the table last, so a replica may have brought back batches that it has not
                // seen.
                services.ids().skipTo(databases.lastBatchId(dbms, member));
            }
            TableDraft.Start start = new TableDraft.Start(
                    table,
                    member,
                    after,
                    now,
                    services.thresholds().of(dbms, table),
                    services.run().options());
            return new TableDraft(
                    start, services.schemas().settled(dbms, table), buffers.openBatch(table, member, after));
        }

        private boolean repeats(Load load, TableDraft draft) {
            String hash = load.hash();
            List<Receipt> earlier = databases.receiptsWithHash(dbms, load.table(), hash);
            if (earlier.isEmpty() && !draft.loads(hash)) {
                return false;
            }
            draft.addDuplicate(load, earlier);
            return true;
        }

        private Schema admit(Load load, TableDraft draft) {
            String name = dbms + "." + load.table();
            if (load.once() && databases.awaitsReceipts(dbms, load.table())) {
                throw new TarnException(
                        ErrorCode.BUSY,
                        "Table " + name + " has lost receipts, so this file may be stored already."
                                + " Send it again once they are restored. See: get error log");
            }
            Schema grown =
                    services.schemas().grow(name, draft.settled(), load.batch().schema());
            if (draft.placed().isEmpty() && databases.schema(dbms, load.table()).isEmpty()) {
                services.schemas().checkRoomFor(name, newTables.size());
                newTables.add(load.table());
            }
            return grown;
        }

        private BatchId nextId() {
            long id = services.ids().next();
            newIds.add(id);
            services.archive().expect(dbms, id);
            return new BatchId(member, id);
        }
    }
}
