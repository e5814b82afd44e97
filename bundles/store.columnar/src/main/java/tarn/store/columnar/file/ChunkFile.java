package tarn.store.columnar.file;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.Damage;
import tarn.jdbc.DatabaseFile;
import tarn.jdbc.DatabaseFile.Durability;
import tarn.jdbc.Failures;
import tarn.jdbc.IntegrityCheck;
import tarn.jdbc.SqlDatabase;

/** A columnar database's file. It brings an older one up to date, and remembers any fault in its structure. */
public final class ChunkFile implements SqlDatabase {
    private final String name;
    private final DatabaseFile file;
    private volatile boolean hasChecksums;
    private volatile long lastUnchecked = Long.MAX_VALUE;
    private volatile @Nullable String fault;
    private volatile boolean superseded;

    public ChunkFile(String name, DatabaseFile file) {
        this.name = name;
        this.file = file;
        if (read(ChunkFormat::hasChecksums)) {
            enterCurrentFormat();
        } else {
            try {
                upgrade();
            } catch (TarnException later) {
                // A file on a full disk still answers, and is upgraded with its first commit.
            }
        }
    }

    public String name() {
        return name;
    }

    public DatabaseFile sqlite() {
        return file;
    }

    /** What is wrong with the file apart from the content of its chunks; empty if nothing is known to be. */
    public Optional<Damage> damage() {
        return Optional.ofNullable(fault).map(what -> new Damage("", describe(what)));
    }

    public synchronized void noteFault(String what) {
        if (fault == null) {
            fault = what;
        }
    }

    /** Empty if the part is missing or damaged. */
    public Optional<byte[]> part(long chunk, int number) {
        // In this order, since a part gets its checksum before the bound is lowered.
        boolean old = chunk <= lastUnchecked;
        boolean checked = hasChecksums;
        try {
            return read(session -> Parts.read(session, chunk, number, checked, old));
        } catch (TarnException failure) {
            if (failure.code() == ErrorCode.DAMAGED) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    /** Whether parts from before checksums are waiting for theirs. A file with a fault gets them as it is rebuilt. */
    public boolean lacksChecksums() {
        return lastUnchecked > 0 && fault == null;
    }

    /** Gives checksums to a few of those parts. */
    public void addChecksums() {
        inTurn(() -> {
            AtomicLong left = new AtomicLong();
            commit(Durability.DEFERRED, session -> left.set(Parts.addChecksums(session, lastUnchecked)));
            lastUnchecked = left.get();
        });
    }

    @Override
    public <T> T read(Query<T> query) {
        return watching(() -> file.read(query));
    }

    @Override
    public void commit(Update update) {
        commit(Durability.SYNCED, update);
    }

    public void commit(Durability durability, Update update) {
        inTurn(() -> {
            if (!hasChecksums) {
                upgrade();
            }
            run(() -> file.commit(durability, update));
        });
    }

    @Override
    public <T> T exclusively(Supplier<T> work) {
        try {
            return file.exclusively(work);
        } catch (TarnException failure) {
            throw unlessSuperseded(failure);
        }
    }

    public void inTurn(Runnable work) {
        exclusively(() -> {
            work.run();
            return work;
        });
    }

    /** As {@link DatabaseFile#shrink}. Moving pages about in a file with a fault could spread it. */
    public boolean shrink() {
        return fault == null && watching(file::shrink);
    }

    public void backup(Path target) {
        file.backup(target);
    }

    /** Tells those who still use the file once it is closed that a rebuilt one has taken its place. */
    public void supersede() {
        superseded = true;
    }

    @Override
    public void close() {
        file.close();
    }

    boolean hasChecksums() {
        return hasChecksums;
    }

    TarnException damaged(String what, @Nullable Throwable cause) {
        noteFault(what);
        return new TarnException(ErrorCode.DAMAGED, describe(what), cause);
    }

    private String describe(String what) {
        return "The file of database '%s' is damaged: %s. The node rebuilds it from what can be read. To see the outcome, run: test data where dbms = %1$s"
                .formatted(name, what);
    }

    private void upgrade() {
        run(() -> file.commit(Durability.SYNCED, ChunkFormat::upgrade));
        enterCurrentFormat();
    }

    private void enterCurrentFormat() {
        SoundRows<Long> bound = read(Parts::lastUnchecked);
        if (!bound.whole()) {
            noteFault("its note of the chunks that have no checksums yet is wrong");
        }
        hasChecksums = true;
        lastUnchecked = bound.values().isEmpty() ? 0 : bound.values().get(0);
    }

    private void run(Runnable statements) {
        watching(() -> {
            statements.run();
            return statements;
        });
    }

    private <T> T watching(Supplier<T> statements) {
        try {
            return statements.get();
        } catch (TarnException failure) {
            if (IntegrityCheck.showsDamage(failure)) {
                boolean ofSqlite = failure.getCause() instanceof SQLException cause
                        && !Failures.DATA_CORRUPTED.equals(cause.getSQLState());
                throw damaged(ofSqlite ? "SQLite cannot read all of it" : "a receipt or list in it is wrong", failure);
            }
            throw unlessSuperseded(failure);
        }
    }

    private TarnException unlessSuperseded(TarnException failure) {
        return superseded && failure.code() == ErrorCode.DATABASE_NOT_CONNECTED
                ? new TarnException(ErrorCode.BUSY, "Database '" + name + "' was just rebuilt. Try again.", failure)
                : failure;
    }
}
