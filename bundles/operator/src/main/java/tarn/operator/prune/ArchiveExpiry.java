package tarn.operator.prune;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.data.TableSettings;
import tarn.api.error.TarnException;
import tarn.api.ledger.NetworkTopology;
import tarn.api.query.Expr;
import tarn.api.store.BatchId;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.api.wiring.Switchboard;
import tarn.columns.time.Timestamps;
import tarn.kit.Worker;
import tarn.operator.archive.ArchiveExtent;
import tarn.operator.archive.ArchiveIndex;

/**
 * Deletes the archive files of tables that have a retention, and their index, once all of their rows are gone. After
 * {@code DELETE} a file stays until it is 30 days old, since it may be what undoes a mistake. Other tables keep their
 * files through a drop, since their owner may count on them.
 */
public final class ArchiveExpiry implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ArchiveExpiry.class);
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);

    /** A pass over the archive takes at most one part in so many of the time. */
    private static final int REST_FACTOR = 50;

    /** Without a new drop, the tables are looked at this often. */
    private static final long FULL_PASS_NANOS = TimeUnit.HOURS.toNanos(1);

    private static final long KEPT_AFTER_DELETE_MICROS = 30 * Timestamps.DAY;

    /** Picks the database, table, member and batch id from a name. */
    private static final Pattern NAME =
            Pattern.compile("([^.]+)\\.([^.]+)\\..*\\.(\\d{1,9})\\.(\\d{1,18})\\.\\d{12}\\.[a-z0-9]+(\\.gz)?");

    private final DatabaseCatalog databases;
    private final ArchiveIndex index;
    private final NetworkTopology topology;
    private final Worker worker;
    private Set<DropRecord> handled = Set.of();
    private Set<DropRecord> seen = Set.of();
    private volatile long fullPassNanos = System.nanoTime();

    public ArchiveExpiry(
            Switchboard switchboard, DatabaseCatalog databases, ArchiveIndex index, NetworkTopology topology) {
        this.databases = databases;
        this.index = index;
        this.topology = topology;
        this.worker = new Worker("archive-expiry", () -> {
            switchboard.awaitStart();
            return runOnce();
        });
    }

    public void start() {
        worker.start();
    }

    /** Has the index of the files that were deleted for other reasons pruned soon. */
    void requestFullPass() {
        fullPassNanos = System.nanoTime();
    }

    /** A drop is acted on in the round after it was first seen, when the last of its batches have been archived. */
    private Duration runOnce() throws IOException {
        long start = System.nanoTime();
        boolean full = start - fullPassNanos >= 0;
        Set<DropRecord> due = seen;
        seen = Set.copyOf(databases.drops());
        Map<String, Set<String>> tables = new TreeMap<>();
        for (DropRecord drop : full ? seen : due) {
            if (full || !handled.contains(drop)) {
                tables.computeIfAbsent(drop.dbms(), dbms -> new HashSet<>()).add(drop.table());
            }
        }
        if (full) {
            databases.connected().forEach(database -> tables.putIfAbsent(database.name(), new HashSet<>()));
            fullPassNanos = start + FULL_PASS_NANOS;
        }
        handled = due;
        for (Map.Entry<String, Set<String>> database : tables.entrySet()) {
            try {
                expire(database.getKey(), database.getValue(), full);
            } catch (IOException | TarnException failure) {
                LOG.debug("The archive files of {} are looked at again later", database.getKey(), failure);
            }
        }
        return POLL_INTERVAL.plusNanos((System.nanoTime() - start) * REST_FACTOR);
    }

    private void expire(String dbms, Set<String> tables, boolean full) throws IOException {
        if (databases.connected().stream().noneMatch(database -> database.name().equals(dbms))) {
            return;
        }
        // The archive is the only lasting copy of a database in memory.
        if (index.records().directory(dbms).isEmpty() || !isSound(dbms)) {
            return;
        }
        if (full) {
            index.prune(dbms);
            databases.tables(dbms).stream()
                    .filter(table -> hasChanges(dbms, table))
                    .forEach(tables::add);
        }
        tables.removeIf(table -> databases
                .schema(dbms, table)
                .flatMap(schema -> schema.properties().setting(TableSettings.RETENTION))
                .isEmpty());
        if (tables.isEmpty()) {
            return;
        }
        Map<String, ArchiveExtent> open = new HashMap<>();
        index.readOpen(dbms, record -> open.merge(record.file(), record.extent(), ArchiveExtent::union));
        for (String day : ArchivePruner.days(index.root())) {
            if (!worker.closed()) {
                expireDay(dbms, tables, day, open);
            }
        }
    }

    private void expireDay(String dbms, Set<String> tables, String day, Map<String, ArchiveExtent> open)
            throws IOException {
        Map<String, ArchiveExtent> indexed = new HashMap<>(open);
        indexed.keySet().removeIf(file -> !file.startsWith(day));
        index.readDay(dbms, day, record -> indexed.merge(record.file(), record.extent(), ArchiveExtent::union));
        Set<String> expired = new HashSet<>();
        indexed.forEach((file, extent) -> {
            if (tables.contains(extent.table()) && isRemoved(dbms, extent)) {
                expired.add(file);
            }
        });
        for (Map.Entry<String, Matcher> file : filesOf(dbms, tables, day).entrySet()) {
            if (!indexed.containsKey(file.getKey()) && isRemoved(dbms, file.getValue())) {
                expired.add(file.getKey());
            }
        }
        if (expired.isEmpty() || !isSound(dbms)) {
            return;
        }
        Set<String> existing = databases.tables(dbms);
        synchronized (index) {
            ArchiveIndex.ArchiveRecordVisitor keepIfGrown = record -> {
                ArchiveExtent known = indexed.get(record.file());
                if (known == null || !known.union(record.extent()).equals(known)) {
                    expired.remove(record.file());
                }
            };
            index.readOpen(dbms, keepIfGrown);
            index.readDay(dbms, day, keepIfGrown);
            indexed.keySet().retainAll(expired);
            new ExpiredRows(index.records(), dbms).add(indexed.values(), existing);
            delete(dbms, day, expired);
            index.remove(dbms, day, expired);
        }
    }

    private void delete(String dbms, String day, Set<String> files) throws IOException {
        if (!files.isEmpty()) {
            for (String file : files) {
                Files.deleteIfExists(index.root().resolve(file));
            }
            ArchivePruner.deleteIfEmpty(index.root(), day);
            LOG.info(
                    "Deleted {} archive files of database {} in {}, since their rows are gone.",
                    files.size(),
                    dbms,
                    day);
        }
    }

    /** The files that this member has archived for some tables on a day, by their paths within the archive. */
    private Map<String, Matcher> filesOf(String dbms, Set<String> tables, String day) throws IOException {
        Map<String, Matcher> files = new HashMap<>();
        for (String name : ArchivePruner.namesIn(index.root().resolve(day))) {
            Matcher parts = NAME.matcher(name);
            if (parts.matches()
                    && parts.group(1).equals(dbms)
                    && tables.contains(parts.group(2))
                    && topology.origins().contains(Integer.valueOf(parts.group(3)))) {
                files.put(day + "/" + name, parts);
            }
        }
        return files;
    }

    private boolean isRemoved(String dbms, ArchiveExtent file) {
        boolean dropped = databases.drops(dbms, file.table()).stream()
                .anyMatch(drop -> drop.frontier().getOrDefault(file.origin(), 0L) > file.after());
        return (dropped
                        || (file.lastMicros() < Timestamps.now() - KEPT_AFTER_DELETE_MICROS
                                && hasChanges(dbms, file.table())))
                && !hasRows(dbms, file.table(), HighWaterMarks.rowsOf(file.origin(), file.after(), file.upTo()));
    }

    /** For a file that the index lacks, such as one of release 0.2.0. Its name gives its batch. */
    private boolean isRemoved(String dbms, Matcher name) {
        BatchId batch = new BatchId(Integer.parseInt(name.group(3)), Long.parseLong(name.group(4)));
        return !databases.drops(dbms, name.group(2)).isEmpty()
                && !hasRows(dbms, name.group(2), HighWaterMarks.rowsOf(batch));
    }

    private boolean hasRows(String dbms, String table, Expr condition) {
        return StoredRowProbe.hasRows(databases, dbms, table, condition);
    }

    private boolean hasChanges(String dbms, String table) {
        return databases.highWaterMarks(dbms, table).keySet().stream().anyMatch(HighWaterMarks::countsChanges);
    }

    /** Rows that are lost look like rows that were removed, and their files are what restores them. */
    private boolean isSound(String dbms) {
        return index.records().missing(dbms).isEmpty() && databases.damage(dbms).isEmpty();
    }

    @Override
    public void close() {
        worker.close();
    }
}
