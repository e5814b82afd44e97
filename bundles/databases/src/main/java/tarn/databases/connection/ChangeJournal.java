package tarn.databases.connection;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import tarn.api.change.RowChange;
import tarn.api.data.Rows;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.Receipt;
import tarn.api.store.Write;
import tarn.columns.codec.BlockCodec;
import tarn.kit.io.ChecksummedLog;
import tarn.kit.io.ContentHash;
import tarn.kit.io.DurableFiles;

/**
 * One table's changes, in the order of their commits and outside the database. With it, changes that the database has
 * lost are repeated, and rows from the archive come back as they last were. It keeps every set of rows, and the new
 * values of the latest updates.
 */
public final class ChangeJournal {
    private static final long MAX_VALUE_BYTES = 32 << 20;
    private static final long INLINE_VALUE_BYTES = 64 << 10;
    private static final long SLACK_BYTES = 64 << 10;
    private static final int PAGE_SIZE = 64;

    private final DatabaseConnection connection;
    private final String table;
    private final DropLog drops;
    private final ChecksummedLog log;

    /** By negated origin, its last entry's position. Null until the file is read. */
    private @Nullable Map<Integer, Long> positions;

    private long addedBytes;
    private long foldAtBytes = SLACK_BYTES;
    private boolean failing;

    /** Uses an entry. */
    @FunctionalInterface
    public interface JournalVisitor {
        void visit(JournalEntry entry) throws IOException;
    }

    ChangeJournal(DatabaseConnection connection, String table, DropLog drops, Path directory) {
        this.connection = connection;
        this.table = table;
        this.drops = drops;
        this.log = new ChecksummedLog(directory.resolve("changes-" + ContentHash.of(table)));
    }

    /** Records the changes of a write that has been committed. A failure is only logged, and made up for later. */
    synchronized void record(Write write) {
        try {
            List<Receipt> changes =
                    write.receipts().stream().filter(RowChange::isChange).toList();
            // The values of a write are those of all its updates together, so they go with each.
            for (Receipt change : changes) {
                addStored(change.batch().member(), change.lastRowId() - 1);
                add(change, write.edit().values());
            }
            // What a primary key replaces comes with each load, which must not wait for a second sync.
            if (changes.size() == write.receipts().size() && Files.exists(log.file())) {
                DurableFiles.sync(log.file());
            }
            if (addedBytes > foldAtBytes) {
                fold();
            }
            failing = false;
        } catch (IOException | UncheckedIOException | TarnException failure) {
            warn(failure);
        }
    }

    /** Records the stored changes that a crash or a full disk kept out, without their values. */
    synchronized void catchUp(int member, long position) {
        try {
            addStored(member, position);
        } catch (IOException failure) {
            warn(failure);
        }
    }

    /** Visits the entries, the oldest first, but for those from before a drop of the table. */
    public void read(JournalVisitor visitor) {
        try {
            readEntries(visitor);
        } catch (IOException failure) {
            throw TarnException.of("read " + log.file(), failure);
        }
    }

    /** The new values of an entry; empty if it has updated rows, and their values are not all there. */
    public Optional<Rows> valuesOf(JournalEntry entry) throws IOException {
        if (entry.blocksInFile() == 0) {
            return entry.valueBytes() == 0 && RowChange.updates(entry.receipt())
                    ? Optional.empty()
                    : Optional.of(reader -> entry.blocks().forEach(block -> reader.accept(BlockCodec.decode(block))));
        }
        ChecksummedLog file = valueFile(entry.receipt());
        AtomicLong intact = new AtomicLong();
        file.read(block -> intact.incrementAndGet());
        return intact.get() < entry.blocksInFile()
                ? Optional.empty()
                : Optional.of(reader -> {
                    try {
                        AtomicLong count = new AtomicLong();
                        file.read(block -> {
                            count.incrementAndGet();
                            reader.accept(BlockCodec.decode(block));
                        });
                        if (count.get() < entry.blocksInFile()) {
                            throw new TarnException(
                                    ErrorCode.BUSY, file.file() + " was pruned while it was read. Try again.");
                        }
                    } catch (IOException failure) {
                        throw TarnException.of("read " + file.file(), failure);
                    }
                });
    }

    /** Gives back the space of a table that has been dropped. */
    synchronized void delete() {
        try {
            Files.deleteIfExists(log.file());
            deleteValueFiles(Set.of());
            positions = null;
        } catch (IOException failure) {
            warn(failure);
        }
    }

    private void readEntries(JournalVisitor visitor) throws IOException {
        Map<Integer, Long> dropped = drops.frontier(connection.name(), table);
        log.read(record -> {
            JournalEntry entry = JournalEntry.decode(record);
            if (entry.position() > dropped.getOrDefault(entry.member(), 0L)) {
                visitor.visit(entry);
            }
        });
    }

    private long lastPosition(int member) throws IOException {
        if (positions == null) {
            Map<Integer, Long> found = new HashMap<>();
            readEntries(entry -> found.merge(entry.member(), entry.position(), Math::max));
            positions = found;
            addedBytes = log.file().toFile().length();
        }
        return Math.max(
                positions.getOrDefault(member, 0L),
                drops.frontier(connection.name(), table).getOrDefault(member, 0L));
    }

    private void addStored(int member, long upTo) throws IOException {
        while (lastPosition(member) < upTo) {
            List<Receipt> page = connection
                    .store()
                    .receiptsAfter(connection.database(), table, member, lastPosition(member), PAGE_SIZE)
                    .stream()
                    .filter(change -> change.lastRowId() <= upTo)
                    .toList();
            if (page.isEmpty()) {
                return;
            }
            for (Receipt change : page) {
                add(change, null);
            }
        }
    }

    private void add(Receipt change, @Nullable Rows values) throws IOException {
        long after = lastPosition(change.batch().member());
        if (change.lastRowId() > after) {
            JournalEntry entry = JournalEntry.withoutValues(change, after, connection.schema(table));
            if (values != null && RowChange.updates(change)) {
                entry = withValues(entry, values);
            }
            byte[] record = entry.encode();
            log.append(record);
            Objects.requireNonNull(positions).put(entry.member(), entry.position());
            addedBytes += record.length + (entry.blocksInFile() == 0 ? 0 : entry.valueBytes());
        }
    }

    /** The entry as it is, if the values are too many to keep or the disk has no room for them. */
    private JournalEntry withValues(JournalEntry entry, Rows values) throws IOException {
        ChecksummedLog file = valueFile(entry.receipt());
        List<byte[]> blocks = new ArrayList<>();
        LongSummaryStatistics sizes = new LongSummaryStatistics();
        try {
            Files.deleteIfExists(file.file());
            values.forEach(block -> {
                if (sizes.getSum() < MAX_VALUE_BYTES) {
                    blocks.add(BlockCodec.encode(block));
                    sizes.accept(blocks.get(blocks.size() - 1).length);
                }
                if (sizes.getSum() > INLINE_VALUE_BYTES) {
                    moveTo(file, blocks);
                }
            });
            if (sizes.getSum() < MAX_VALUE_BYTES) {
                int inFile = (int) sizes.getCount() - blocks.size();
                if (inFile > 0) {
                    DurableFiles.sync(file.file());
                }
                // An update that later ones outrank has no values, and none are lost.
                return new JournalEntry(
                        entry.receipt(), entry.after(), entry.schema(), sizes.getSum() + 1, blocks, inFile);
            }
        } catch (IOException | UncheckedIOException failure) {
            warn(failure);
        }
        Files.deleteIfExists(file.file());
        return entry;
    }

    private static void moveTo(ChecksummedLog file, List<byte[]> blocks) {
        try {
            for (byte[] block : blocks) {
                file.append(block);
            }
            blocks.clear();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Drops the oldest values beyond the limit, and folds the entries that have none. */
    private void fold() throws IOException {
        AtomicLong left = new AtomicLong();
        readEntries(entry -> left.addAndGet(weight(entry)));
        long valueBytes = Math.min(left.get(), MAX_VALUE_BYTES);
        Set<Path> keptFiles = new HashSet<>();
        log.rewrite(out -> {
            JournalFolder folder = new JournalFolder(out);
            readEntries(entry -> {
                boolean keepsValues = left.getAndAdd(-weight(entry)) <= MAX_VALUE_BYTES;
                if (keepsValues && entry.blocksInFile() > 0) {
                    keptFiles.add(valueFile(entry.receipt()).file());
                }
                folder.add(
                        keepsValues
                                ? entry
                                : JournalEntry.withoutValues(entry.receipt(), entry.after(), entry.schema()));
            });
            folder.finish();
        });
        deleteValueFiles(keptFiles);
        addedBytes = 0;
        foldAtBytes = (Math.max(valueBytes, log.file().toFile().length()) / 2) + SLACK_BYTES;
    }

    /** An entry with values cannot be folded, so all of it counts. */
    private static long weight(JournalEntry entry) {
        return entry.valueBytes() == 0 || entry.blocksInFile() > 0 ? entry.valueBytes() : entry.encode().length;
    }

    private void deleteValueFiles(Set<Path> kept) throws IOException {
        Path directory = Objects.requireNonNull(log.file().getParent());
        if (Files.isDirectory(directory)) {
            try (DirectoryStream<Path> files =
                    Files.newDirectoryStream(directory, log.file().getFileName() + ".*")) {
                for (Path file : files) {
                    if (!kept.contains(file)) {
                        Files.deleteIfExists(file);
                    }
                }
            }
        }
    }

    private ChecksummedLog valueFile(Receipt change) {
        return new ChecksummedLog(log.file()
                .resolveSibling(log.file().getFileName() + "." + -change.batch().member() + "." + change.lastRowId()));
    }

    private void warn(Exception failure) {
        if (!failing) {
            LoggerFactory.getLogger(ChangeJournal.class)
                    .warn(
                            "Cannot keep a second copy of a change to {}.{}: {}",
                            connection.name(),
                            table,
                            failure.toString());
        }
        failing = true;
    }
}
