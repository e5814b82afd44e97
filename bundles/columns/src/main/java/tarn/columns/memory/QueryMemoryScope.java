package tarn.columns.memory;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.columns.memory.MemoryAccount.AccountKind;

/**
 * Ties a thread to a query, so that the reservations made on it are that query's. A thread outside any scope does
 * background work, which never waits for memory.
 */
public final class QueryMemoryScope implements AutoCloseable {
    private static final ThreadLocal<@Nullable QueryMemoryScope> CURRENT = new ThreadLocal<>();

    final MemoryArbiter arbiter;
    final MemoryAccount account;
    private final Cancellation cancellation;
    private final boolean ownsAccount;
    private @Nullable QueryMemoryScope outer;

    private QueryMemoryScope(
            MemoryArbiter arbiter, MemoryAccount account, Cancellation cancellation, boolean ownsAccount) {
        this.arbiter = arbiter;
        this.account = account;
        this.cancellation = cancellation;
        this.ownsAccount = ownsAccount;
    }

    /** Begins a query on this thread. */
    public static QueryMemoryScope ofQuery(Cancellation cancellation) {
        return begin(MemoryBudget.ARBITER, AccountKind.QUERY, cancellation);
    }

    /** Begins a fragment that a peer has sent. */
    public static QueryMemoryScope ofFragment(Cancellation cancellation) {
        return begin(MemoryBudget.ARBITER, AccountKind.FRAGMENT, cancellation);
    }

    /** A query that runs inside another shares its account, or it might wait for it. */
    static QueryMemoryScope begin(MemoryArbiter arbiter, AccountKind kind, Cancellation cancellation) {
        QueryMemoryScope outer = CURRENT.get();
        return outer == null
                ? new QueryMemoryScope(arbiter, new MemoryAccount(kind), cancellation, true).enter()
                : outer.join(cancellation);
    }

    public static QueryMemoryScope current() {
        QueryMemoryScope scope = CURRENT.get();
        return scope != null
                ? scope
                : new QueryMemoryScope(
                        MemoryBudget.ARBITER, new MemoryAccount(AccountKind.BACKGROUND), new Cancellation(), false);
    }

    /** Ties the calling thread to this scope's query. Its waits for memory end when {@code stop} fires. */
    public QueryMemoryScope join(Cancellation stop) {
        return new QueryMemoryScope(arbiter, account, stop, false).enter();
    }

    /** Does work for this scope's query on the calling thread, which may be a pool's. */
    @SuppressWarnings("try") // The scope is only there to be closed.
    public <T> T call(Supplier<T> work) {
        try (QueryMemoryScope joined = join(cancellation)) {
            return work.get();
        }
    }

    /** What stops the work of this scope's thread. */
    public Cancellation cancellation() {
        return cancellation;
    }

    /** Notes that the reply is about to begin. From now on, other queries can delay this one but not fail it. */
    public void markAnswering() {
        account.answering = true;
    }

    public boolean isAnswering() {
        return account.answering;
    }

    @Override
    public void close() {
        if (outer == null) {
            CURRENT.remove();
        } else {
            CURRENT.set(outer);
        }
        if (ownsAccount) {
            arbiter.end(account);
        }
    }

    private QueryMemoryScope enter() {
        outer = CURRENT.get();
        CURRENT.set(this);
        return this;
    }
}
