package tarn.publisher;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.Body;
import tarn.api.load.Delivery;
import tarn.kit.DurableFiles;
import tarn.kit.Thresholds;

/** Rows that are durable here and not yet at an operator. Small bodies are kept in SQLite, and large ones beside it. */
final class Spool implements AutoCloseable {
    private static final int LARGEST_INLINE_BYTES = 128 << 10;

    /** Roughly what a batch takes on disk beyond its body. */
    private static final int BATCH_OVERHEAD_BYTES = 256;

    /** Left free, so that a full disk can still record deliveries and so drain. */
    private static final long DISK_RESERVE_BYTES = 8 << 20;

    private static final String EXTENSION = ".batch";

    private volatile Amount lastOffered = Amount.NONE;

    /** What became of a body. */
    enum Taken {
        /** There is something new to send, or a new batch to seal in time. */
        NEW,
        JOINED,
        /** It was delivered before, and goes to the same cluster again. */
        REPEATED,
        /** The same body is in the spool already. */
        STILL_WAITING,
        NO_ROOM
    }

    private final Path directory;
    private final BiPredicate<Target, Lane> stillThere;
    private final Gathering gathering;
    private final SpoolAudit audit;
    private final Commits commits;

    /** Files that are being written, which no batch names yet. */
    private final Set<String> drafts = ConcurrentHashMap.newKeySet();

    /** @param stillThere whether a target that once took a lane's batches can be expected to again */
    Spool(Path directory, BiPredicate<Target, Lane> stillThere, Duration linger, SpoolAudit audit) {
        this.directory = directory;
        this.stillThere = stillThere;
        this.gathering = new Gathering(linger);
        this.audit = audit;
        this.commits = new Commits(this::open, audit);
    }

    /** Whether a body like the last one would be refused, for the spool's capacity or for the disk's. */
    boolean full(long capacity) {
        return !fits(total(), lastOffered, capacity) || directory.toFile().getUsableSpace() < DISK_RESERVE_BYTES;
    }

    static TarnException diskFull() {
        return new TarnException(
                ErrorCode.DISK_FULL,
                "The publisher's disk is full, so these rows were not taken. Free some space, or bring the operators"
                        + " back so that the spool drains.");
    }

    /**
     * Returns once the body is durable, or is known to be a repeat or not to fit.
     *
     * @param hash set if a body with this hash must load only once
     */
    Taken add(
            Delivery delivery,
            Body body,
            long rows,
            @Nullable String hash,
            long capacity,
            Thresholds.Threshold threshold)
            throws IOException {
        Amount amount = new Amount(1, rows, body.size());
        lastOffered = amount;
        if (!fits(total(), amount, capacity)) {
            return Taken.NO_ROOM;
        }
        if (directory.toFile().getUsableSpace() < body.size() + DISK_RESERVE_BYTES) {
            throw diskFull();
        }
        try (InputStream content = body.open()) {
            if (body.size() > LARGEST_INLINE_BYTES) {
                return addFile(delivery, content, amount, hash, capacity);
            }
            byte[] bytes = content.readNBytes((int) body.size());
            // A byte order mark or another encoding is understood only at the start of a body.
            boolean joins = delivery.streaming() && hash == null && bytes.length > 1 && bytes[0] > 0 && bytes[1] != 0;
            return commits.run(tables -> {
                if (!fits(tables.total(), amount, capacity)) {
                    return Taken.NO_ROOM;
                }
                return joins
                        ? join(tables, delivery, bytes, amount, threshold)
                        : insert(tables, delivery, hash, amount, "", bytes);
            });
        }
    }

    <T> T inTransaction(Commits.Work<T> work) {
        return commits.run(work);
    }

    /** For use inside a transaction alone. */
    Gathering gathering() {
        return gathering;
    }

    Map<Lane, Amount> waiting() {
        return commits.tables().map(SpoolTables::waiting).orElse(Map.of());
    }

    Amount total() {
        return commits.tables().map(SpoolTables::total).orElse(Amount.NONE);
    }

    Path fileOf(SpooledBatch batch) {
        return directory.resolve(batch.file());
    }

    void deleteFileOf(SpooledBatch batch) throws IOException {
        if (!batch.file().isEmpty()) {
            Files.deleteIfExists(fileOf(batch));
        }
    }

    @Override
    public void close() {
        commits.close();
    }

    private Taken addFile(Delivery delivery, InputStream content, Amount amount, @Nullable String hash, long capacity)
            throws IOException {
        String name = newKey() + EXTENSION;
        Path file = directory.resolve(name);
        drafts.add(name);
        try {
            write(content, file);
            // If this fails the file stays, since the commit may have reached the disk. Opening again decides.
            Taken taken = commits.run(tables -> fits(tables.total(), amount, capacity)
                    ? insert(tables, delivery, hash, amount, name, null)
                    : Taken.NO_ROOM);
            if (taken == Taken.NO_ROOM || taken == Taken.STILL_WAITING) {
                Files.delete(file);
            }
            return taken;
        } finally {
            drafts.remove(name);
        }
    }

    private static void write(InputStream content, Path file) throws IOException {
        try {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), LARGEST_INLINE_BYTES)) {
                content.transferTo(out);
            }
            DurableFiles.sync(file);
            DurableFiles.sync(Objects.requireNonNull(file.getParent()));
        } catch (IOException failure) {
            Files.deleteIfExists(file);
            throw TarnException.of("write to the spool", failure);
        }
    }

    private Taken join(SpoolTables tables, Delivery stream, byte[] body, Amount amount, Thresholds.Threshold threshold)
            throws SQLException {
        Lane lane = new Lane(stream.dbms(), stream.table(), null);
        Gathering.Open open = gathering.find(stream);
        long id = open == null ? tables.insert(lane, stream, newKey(), false, "", amount) : open.id();
        if (open != null) {
            tables.grow(id, lane, new Amount(0, amount.rows(), amount.bytes()));
        }
        tables.append(id, body);
        return gathering.add(stream, id, body.length, threshold) || open == null ? Taken.NEW : Taken.JOINED;
    }

    /**
     * A repeat is sent again, to the cluster that had the first: only that knows whether it still has the rows, or has
     * dropped them since.
     */
    private Taken insert(
            SpoolTables tables,
            Delivery delivery,
            @Nullable String hash,
            Amount amount,
            String file,
            byte @Nullable [] body)
            throws SQLException {
        Lane lane = new Lane(delivery.dbms(), delivery.table(), null);
        if (hash != null && tables.holds(lane, hash)) {
            return Taken.STILL_WAITING;
        }
        Optional<Target> earlier = hash == null ? Optional.empty() : tables.sentTo(lane, hash);
        Lane chosen =
                lane.to(earlier.filter(target -> stillThere.test(target, lane)).orElse(null));
        long id = tables.insert(chosen, delivery, hash == null ? newKey() : hash, hash != null, file, amount);
        if (body != null) {
            tables.append(id, body);
        }
        return chosen.target() == null ? Taken.NEW : Taken.REPEATED;
    }

    private SpoolTables open() throws SQLException, IOException {
        gathering.seal(stream -> true);
        SpoolTables tables = new SpoolTables(directory.resolve("spool.db"));
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*" + EXTENSION)) {
            boolean lostCommits = audit.check(tables.taken());
            Set<String> named = tables.files();
            for (Path file : files) {
                String name = file.getFileName().toString();
                if (named.contains(name) || drafts.contains(name)) {
                    continue;
                }
                if (lostCommits) {
                    // It may be a lost commit's body, which a person can still send on.
                    Files.move(file, file.resolveSibling(name + ".lost"));
                } else {
                    Files.deleteIfExists(file);
                }
            }
            return tables;
        } catch (SQLException | IOException | RuntimeException failure) {
            tables.close();
            throw failure;
        }
    }

    /** An empty spool takes any body, or one larger than the whole spool could never be sent. */
    private static boolean fits(Amount held, Amount more, long capacity) {
        Amount then = held.plus(more);
        return held.batches() == 0 || then.bytes() + then.batches() * BATCH_OVERHEAD_BYTES <= capacity;
    }

    private static String newKey() {
        return UUID.randomUUID().toString().replace("-", "");
    }
}
