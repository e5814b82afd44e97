package tarn.operator;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.error.TarnException;
import tarn.api.load.Batch;
import tarn.api.load.Loader.Loaded;

/** A caller's batch on its way through a commit, and what became of it. The commit queue publishes the result. */
final class Load {
    private final Batch batch;
    private @Nullable Loaded loaded;
    private @Nullable TarnException failure;

    Load(Batch batch) {
        this.batch = batch;
    }

    Batch batch() {
        return batch;
    }

    String table() {
        return batch.delivery().table();
    }

    /** Whether the rows join the table's buffer. A publisher's delivery keeps its own receipt, which holds its key. */
    boolean buffered() {
        return batch.delivery().streaming() && batch.delivery().key() == null;
    }

    String hash() {
        return Objects.requireNonNullElse(batch.delivery().key(), batch.hash());
    }

    boolean once() {
        return batch.delivery().key() != null || (batch.once() && !buffered());
    }

    boolean settled() {
        return loaded != null || failure != null;
    }

    void succeed(boolean duplicate, int copies) {
        loaded = new Loaded(duplicate, copies);
    }

    /** Fails the load, unless it has been settled. */
    void fail(Throwable cause) {
        if (!settled()) {
            failure = TarnException.of("load " + batch.delivery().dbms() + "." + table(), cause);
        }
    }

    Loaded result() {
        if (loaded != null) {
            return loaded;
        }
        throw failure != null ? failure : new IllegalStateException("The commit ended without a result");
    }
}
