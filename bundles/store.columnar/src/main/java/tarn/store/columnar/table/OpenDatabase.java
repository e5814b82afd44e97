package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.store.Damage;
import tarn.api.store.Receipt;
import tarn.api.store.Repair;
import tarn.api.store.RowSource;
import tarn.api.store.Write;
import tarn.jdbc.DatabaseFile.Durability;
import tarn.jdbc.Receipts;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.PartCache;
import tarn.store.columnar.file.Catalog;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkList;
import tarn.store.columnar.file.ChunkListTally;

/** The tables of one file. Each change is committed first and shown to scans afterwards, in one turn of the writer. */
public final class OpenDatabase {
    private static final Logger LOG = LoggerFactory.getLogger(OpenDatabase.class);

    private final ChunkFile file;
    private final PartCache cache;
    private final String incarnation;
    private final Receipts receipts;
    private final Space space;
    private final Rewriter rewriter;
    private final Upkeep upkeep;
    private final Tables tables;
    private final LostReceipts lostReceipts;
    private List<Damage> lastLookedInto = List.of();

    /** What one commit adds to one table. */
    private record Addition(Schema schema, List<Draft.Unplaced> chunks) {}

    private record Appended(Table table, boolean schemaChanged, List<Chunk> chunks, TableState state) {}

    /** The callback is run when there is new work for {@link #upkeep()}. */
    public OpenDatabase(ChunkFile file, PartCache cache, Runnable wake) {
        this.file = file;
        this.cache = cache;
        this.receipts = new Receipts(file);
        this.incarnation = Damaged.unless(receipts::incarnation)
                .orElseGet(() -> UUID.randomUUID().toString());
        this.space = new Space(file, cache);
        this.rewriter = new Rewriter(file, space, cache);
        this.upkeep = new Upkeep(file, space, rewriter, wake);
        this.tables = new Tables(file, space, upkeep::watch);
        this.lostReceipts = new LostReceipts(file, tables.names());
    }

    public ChunkFile file() {
        return file;
    }

    public String incarnation() {
        return incarnation;
    }

    public Receipts receipts() {
        return receipts;
    }

    public LostReceipts lostReceipts() {
        return lostReceipts;
    }

    public Upkeep upkeep() {
        return upkeep;
    }

    public Set<String> tableNames() {
        return tables.names();
    }

    public @Nullable Table table(String name) {
        return tables.find(name);
    }

    public void write(List<Write> writes) {
        try (Draft draft = new Draft(file, space)) {
            Map<String, Addition> additions = new LinkedHashMap<>();
            for (Write write : writes) {
                additions.merge(write.table(), new Addition(write.schema(), Chunker.encode(write, draft)), (a, b) -> {
                    a.chunks().addAll(b.chunks());
                    return new Addition(grow(a.schema(), b.schema()), a.chunks());
                });
            }
            file.inTurn(() -> commit(draft, additions, writes));
        }
    }

    public long delete(String name, Expr condition, List<Receipt> updated) {
        Table table = lock(name);
        if (table == null) {
            file.commit(Durability.SYNCED, session -> Receipts.store(session, updated));
            return 0;
        }
        long deleted;
        try {
            deleted = rewriter.delete(table, condition, updated);
        } finally {
            table.rewriting().unlock();
        }
        giveSpaceBack(table);
        return deleted;
    }

    public void dropTable(String name) {
        Table table = lock(name);
        if (table == null) {
            file.commit(Durability.SYNCED, session -> Receipts.dropTable(session, name));
            return;
        }
        try {
            file.inTurn(() -> {
                file.commit(Durability.SYNCED, session -> {
                    ChunkList.retire(session, table.state().rollups().all());
                    ChunkList.replace(session, table.id(), table.state().chunks(), List.of(), ChunkListTally.ZERO);
                    ChunkList.dropTable(session, table.id());
                    Catalog.dropTable(session, table.id());
                    Receipts.dropTable(session, name);
                });
                List<Chunk> chunks = table.state().chunks();
                tables.remove(table);
                space.publish(
                        table,
                        table.state().replace(chunks, List.of()),
                        table.state().withRollups(chunks));
                lostReceipts.unmark(name);
            });
        } finally {
            table.rewriting().unlock();
        }
        giveSpaceBack(table);
    }

    /** The damage that has been found so far. */
    public List<Damage> damage() {
        List<Damage> damage = new ArrayList<>(file.damage().stream().toList());
        tables.loaded().forEach(table -> damage.addAll(table.parts().damage()));
        damage.addAll(lostReceipts.damage());
        return damage;
    }

    /** Makes a table's damaged summaries and rollups again, and returns whether it had any. */
    public boolean renewSummaries(String name) {
        return file.damage().isEmpty()
                && rewriting(name, rewriter::renewSummaries).orElse(false);
    }

    /** Restores the tables' lost receipts and damaged rows, unless it turns out that the file must be rebuilt first. */
    public synchronized List<Repair> restoreRows(RowSource source, boolean discard) {
        List<Damage> damage = damage();
        if (!damage.equals(lastLookedInto)) {
            Verifier.checkTrees(file);
            lastLookedInto = damage;
        }
        List<Repair> repairs = new ArrayList<>();
        for (String name : damage.stream().map(Damage::table).distinct().toList()) {
            if (file.damage().isEmpty()) {
                renewSummaries(name);
                rewriting(name, table -> lostReceipts.restore(table, source))
                        .flatMap(repair -> repair)
                        .ifPresent(repairs::add);
                rewriting(name, table -> new ChunkRestorer(this, table, source, discard).run())
                        .ifPresent(repairs::addAll);
            }
        }
        return repairs;
    }

    /** Works on a table while nothing else replaces its chunks. Empty if there is no such table. */
    <T> Optional<T> rewriting(String name, Function<Table, T> work) {
        Table table = lock(name);
        if (table == null) {
            return Optional.empty();
        }
        try {
            return Optional.of(work.apply(table));
        } finally {
            table.rewriting().unlock();
            upkeep.watch(table);
        }
    }

    Rewriter rewriter() {
        return rewriter;
    }

    public void close() {
        file.close();
        tables.loaded().stream()
                .map(Table::state)
                .forEach(state -> state.withRollups(state.chunks()).forEach(cache::forget));
    }

    private void commit(Draft draft, Map<String, Addition> additions, List<Write> writes) {
        List<Appended> changes = new ArrayList<>();
        int lastNewId = 0;
        for (Map.Entry<String, Addition> addition : additions.entrySet()) {
            Table known = tables.find(addition.getKey());
            Table table = known != null ? known : tables.propose(addition.getKey(), lastNewId);
            lastNewId = known != null ? lastNewId : table.id();
            TableState before = table.state();
            Schema schema = grow(before.schema(), addition.getValue().schema());
            List<Chunk> chunks = Draft.place(addition.getValue().chunks(), before.nextPosition());
            boolean changed = known == null || !schema.equals(before.schema());
            changes.add(new Appended(table, changed, chunks, before.append(schema, chunks)));
        }
        draft.commit(Durability.SYNCED, session -> {
            for (Appended change : changes) {
                Table table = change.table();
                if (change.schemaChanged()) {
                    Catalog.saveTable(
                            session,
                            new Catalog.Definition(
                                    table.id(), table.name(), change.state().schema()));
                }
                ChunkList.replace(
                        session,
                        table.id(),
                        List.of(),
                        change.chunks(),
                        change.state().tally());
            }
            for (Write write : writes) {
                Receipts.store(session, write.receipts());
            }
        });
        for (Appended change : changes) {
            change.table().publish(change.state(), space.lastChunk());
            tables.add(change.table());
            upkeep.written(change.table(), change.chunks());
        }
    }

    private static Schema grow(Schema known, Schema more) {
        return known.equals(more) ? known : known.merge(more);
    }

    /** Finds a table and takes its rewriting lock, allowing for a drop while waiting. */
    private @Nullable Table lock(String name) {
        for (Table table = tables.find(name); table != null; table = tables.find(name)) {
            boolean current = false;
            table.rewriting().lock();
            try {
                current = table.equals(tables.find(name));
                if (current) {
                    return table;
                }
            } finally {
                if (!current) {
                    table.rewriting().unlock();
                }
            }
        }
        return null;
    }

    /** The rows are gone whatever happens here. What cannot be done now, upkeep does later. */
    private void giveSpaceBack(Table table) {
        try {
            boolean more = true;
            while (more) {
                more = space.purge() || file.shrink();
            }
        } catch (TarnException later) {
            LOG.warn("The space of table {} will be given back later: {}", table.name(), later.getMessage());
        }
        upkeep.watch(table);
    }
}
