package tarn.query.engine.change.site;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.query.engine.task.QualifiedTableName;

class TableLeasesTest {
    private static final QualifiedTableName TABLE = new QualifiedTableName("plant", "t");

    private final AtomicLong clock = new AtomicLong();
    private final TableLeases leases = new TableLeases(clock::get);

    @Test
    void aLeaseThatIsNotRenewedGoesToTheNextStatement() {
        assertTrue(tryAcquire(TABLE, "first"));
        assertTrue(tryAcquire(new QualifiedTableName("plant", "other"), "second"));
        pass(7);
        leases.renew(TABLE, "first");
        pass(7);
        assertFalse(tryAcquire(TABLE, "second"));

        pass(2);

        assertTrue(tryAcquire(TABLE, "second"));
        assertEquals(
                ErrorCode.BUSY,
                assertThrows(TarnException.class, () -> leases.use(TABLE, "first", lease -> true))
                        .code());
        leases.release(TABLE, "first");
        assertFalse(tryAcquire(TABLE, "third"));
    }

    @Test
    void aLeaseInUseOutlastsItsTermAndItsRelease() {
        assertTrue(tryAcquire(TABLE, "first"));

        boolean taken = leases.use(TABLE, "first", lease -> {
            pass(3_600);
            leases.release(TABLE, "first");
            return tryAcquire(TABLE, "second");
        });

        assertFalse(taken);
        assertTrue(tryAcquire(TABLE, "second"));
    }

    private void pass(int seconds) {
        clock.addAndGet(Duration.ofSeconds(seconds).toNanos());
    }

    private boolean tryAcquire(QualifiedTableName table, String attempt) {
        Cancellation impatient = new Cancellation();
        impatient.cancel(new TarnException(ErrorCode.CANCELLED, "It would wait."));
        try {
            leases.acquire(table, attempt, impatient);
            return true;
        } catch (TarnException waits) {
            return false;
        }
    }
}
