package tarn.store.columnar.file;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.DamageReport;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqlExceptions;
import tarn.jdbc.SqliteDatabase;
import tarn.jdbc.SqliteDatabase.CommitDurability;
import tarn.jdbc.SqliteIntegrityCheck;

/**
 * The SQLite file of a columnar database. It upgrades a file in an older format, and records any structural fault that
 * a statement reveals.
 */
public final class ChunkFile implements SqlDatabase {
    private final String name;
    private final SqliteDatabase file;
    private volatile boolean hasChecksums;
    private volatile long lastUnchecked = Long.MAX_VALUE;
    private volatile @Nullable String fault;
    private volatile boolean superseded;

    public ChunkFile(String name, SqliteDatabase file) {
        this.name = name;
        this.file = file;
        if (read(ChunkFileFormat::hasChecksums)) {
            loadChecksumState();
        } else {
            try {
                upgrade();
            } catch (TarnException deferred) {
                // The disk may be full. The file can still be read, and its first commit upgrades it.
            }
        }
    }

    public String name() {
        return name;
    }

    public SqliteDatabase databaseFile() {
        return file;
    }

    /** The known structural fault, if any. Damage inside chunks is tracked by table instead. */
    public Optional<DamageReport> damage() {
        return Optional.ofNullable(fault).map(description -> new DamageReport("", describe(description)));
    }

    public synchronized void recordFault(String description) {
        if (fault == null) {
            fault = description;
        }
    }

    /** Runs SQLite's check of the B-trees, and records any fault that it finds. */
    public void checkIntegrity() {
        SqliteIntegrityCheck.run(file).ifPresent(this::recordFault);
    }

    /** Empty if the part is missing or damaged. */
    public Optional<byte[]> readPart(long chunk, int number) {
        // Read the bound before the part, because a part gets its checksum before the bound is lowered.
        boolean mayLackChecksum = chunk <= lastUnchecked;
        boolean checked = hasChecksums;
        return DamageTolerantRead.attempt(
                        () -> read(session -> PartTable.read(session, chunk, number, checked, mayLackChecksum)))
                .flatMap(part -> part);
    }

    /**
     * Whether parts in the old format still need checksums. False for a file with a fault, which gets them when it is
     * rebuilt.
     */
    public boolean lacksChecksums() {
        return lastUnchecked > 0 && fault == null;
    }

    /** Adds checksums to the next few parts that lack them. */
    public void addChecksums() {
        runExclusively(() -> {
            AtomicLong remaining = new AtomicLong();
            commit(CommitDurability.DEFERRED, session -> remaining.set(PartTable.addChecksums(session, lastUnchecked)));
            lastUnchecked = remaining.get();
        });
    }

    @Override
    public <T> T read(SqlRead<T> query) {
        return detectingDamage(() -> file.read(query));
    }

    @Override
    public void commit(SqlWrite statements) {
        commit(CommitDurability.SYNCED, statements);
    }

    public void commit(CommitDurability durability, SqlWrite statements) {
        runExclusively(() -> {
            if (!hasChecksums) {
                upgrade();
            }
            runDetectingDamage(() -> file.commit(durability, statements));
        });
    }

    @Override
    public <T> T withWriteLock(Supplier<T> work) {
        try {
            return file.withWriteLock(work);
        } catch (TarnException failure) {
            throw busyIfSuperseded(failure);
        }
    }

    public void runExclusively(Runnable work) {
        withWriteLock(() -> {
            work.run();
            return work;
        });
    }

    /**
     * Like {@link SqliteDatabase#shrink}, but skips a file with a fault, because moving pages could spread the damage.
     */
    public boolean shrink() {
        return fault == null && detectingDamage(file::shrink);
    }

    @Override
    public long freeBytes() {
        return file.freeBytes();
    }

    @Override
    public long fileBytes() {
        return file.fileBytes();
    }

    public void backup(Path target) {
        file.backup(target);
    }

    /** Marks that a rebuilt file replaces this one. Once it is closed, its remaining users are told to retry. */
    public void markSuperseded() {
        superseded = true;
    }

    @Override
    public void close() {
        file.close();
    }

    boolean hasChecksums() {
        return hasChecksums;
    }

    TarnException damaged(String description, @Nullable Throwable cause) {
        recordFault(description);
        return new TarnException(ErrorCode.DAMAGED, describe(description), cause);
    }

    private String describe(String description) {
        return "The file of database '%s' is damaged: %s. The node rebuilds it from what can be read. To see the outcome, run: test data where dbms = %1$s"
                .formatted(name, description);
    }

    private void upgrade() {
        runDetectingDamage(() -> file.commit(CommitDurability.SYNCED, ChunkFileFormat::upgrade));
        loadChecksumState();
    }

    private void loadChecksumState() {
        VerifiedRows<Long> bound = read(PartTable::lastUnchecked);
        if (!bound.isIntact()) {
            recordFault("its record of the chunks without checksums is wrong");
        }
        hasChecksums = true;
        lastUnchecked = bound.values().isEmpty() ? 0 : bound.values().get(0);
    }

    private void runDetectingDamage(Runnable statements) {
        detectingDamage(() -> {
            statements.run();
            return statements;
        });
    }

    private <T> T detectingDamage(Supplier<T> statements) {
        try {
            return statements.get();
        } catch (TarnException failure) {
            if (SqliteIntegrityCheck.indicatesDamage(failure)) {
                boolean fromSqlite = failure.getCause() instanceof SQLException cause
                        && !SqlExceptions.DATA_CORRUPTED.equals(cause.getSQLState());
                throw damaged(
                        fromSqlite ? "SQLite cannot read all of it" : "a receipt or list in it is wrong", failure);
            }
            throw busyIfSuperseded(failure);
        }
    }

    private TarnException busyIfSuperseded(TarnException failure) {
        return superseded && failure.code() == ErrorCode.DATABASE_NOT_CONNECTED
                ? new TarnException(ErrorCode.BUSY, "Database '" + name + "' was just rebuilt. Try again.", failure)
                : failure;
    }
}
