package tarn.columns.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.columns.memory.MemoryAccount.AccountKind;
import tarn.kit.concurrent.CachedThreadPool;

/** The budget of 32 MiB admits six queries, each with a share of 4 MiB. */
class MemoryArbiterTest {
    private static final long MIB = 1 << 20;

    private final Cancellation running = new Cancellation();
    private final CachedThreadPool threads = new CachedThreadPool("arbiter-test");
    private final MemoryArbiter patient = new MemoryArbiter(32 * MIB, Duration.ofDays(1));
    private final MemoryArbiter impatient = new MemoryArbiter(32 * MIB, Duration.ZERO);

    @AfterEach
    void stopThreads() {
        threads.close();
    }

    private MemoryAccount holding(MemoryArbiter arbiter, AccountKind kind, long bytes) {
        MemoryAccount account = new MemoryAccount(kind);
        arbiter.take(account, bytes, true, running);
        return account;
    }

    private List<MemoryAccount> sixQueries(MemoryArbiter arbiter, long bytes) {
        return Stream.generate(() -> holding(arbiter, AccountKind.QUERY, bytes))
                .limit(6)
                .toList();
    }

    private CompletableFuture<MemoryAccount> queued(Cancellation cancellation) {
        int before = patient.waiting();
        MemoryAccount account = new MemoryAccount(AccountKind.QUERY);
        CompletableFuture<Void> admitted =
                CompletableFuture.runAsync(() -> patient.take(account, 2 * MIB, true, cancellation), threads);
        while (patient.waiting() == before && !admitted.isDone()) {
            Thread.onSpinWait();
        }
        return admitted.thenApply(done -> account);
    }

    private static void finish(MemoryArbiter arbiter, MemoryAccount account) {
        arbiter.release(account, account.bytes);
        arbiter.end(account);
    }

    private static ErrorCode refusal(Executable work) {
        return assertThrows(TarnException.class, work).code();
    }

    @Test
    void largeQueriesWaitInTurnWhileSmallOnesAndFragmentsGoAhead() {
        List<MemoryAccount> first = sixQueries(patient, 2 * MIB);
        Cancellation impatientClient = new Cancellation();
        CompletableFuture<MemoryAccount> cancelled = queued(impatientClient);
        CompletableFuture<MemoryAccount> seventh = queued(running);
        CompletableFuture<MemoryAccount> eighth = queued(running);

        finish(patient, holding(patient, AccountKind.QUERY, MIB));
        finish(patient, holding(patient, AccountKind.FRAGMENT, 6 * MIB));
        impatientClient.cancel(new TarnException(ErrorCode.CANCELLED, "The client left."));
        assertThrows(CompletionException.class, cancelled::join);
        assertEquals(2, patient.waiting());

        finish(patient, first.get(0));
        seventh.join();
        assertEquals(1, patient.waiting());
        finish(patient, seventh.join());
        eighth.join();
    }

    @Test
    void aRefusalIsBusyIfOthersCauseItAndOverBudgetOnlyIfTheQueryAloneCannotFit() {
        MemoryAccount query = sixQueries(impatient, 4 * MIB).get(0);
        assertEquals(ErrorCode.BUSY, refusal(() -> holding(impatient, AccountKind.QUERY, 2 * MIB)));
        assertEquals(ErrorCode.BUSY, refusal(() -> impatient.take(query, 20 * MIB, true, running)));
        assertEquals(ErrorCode.OVER_MEMORY_BUDGET, refusal(() -> impatient.take(query, 30 * MIB, true, running)));
    }

    @Test
    void aQueryGetsItsShareWhateverOthersHoldAndMoreOnceItAnswers() {
        MemoryAccount query = holding(impatient, AccountKind.QUERY, 2 * MIB);
        holding(impatient, AccountKind.FRAGMENT, 30 * MIB);
        impatient.take(query, 2 * MIB, true, running);
        assertFalse(impatient.tryTake(query, MIB, running));
        query.answering = true;
        impatient.take(query, 20 * MIB, true, running);
    }

    @Test
    void aQueryAloneMayKeepHalfTheBudgetButSpillsSoonerInCompany() {
        MemoryAccount query = holding(patient, AccountKind.QUERY, 2 * MIB);
        MemoryAccount other = holding(patient, AccountKind.QUERY, 2 * MIB);
        assertFalse(patient.tryTake(query, 7 * MIB, running));
        finish(patient, other);
        assertTrue(patient.tryTake(query, 14 * MIB, running));
        assertFalse(patient.tryTake(query, MIB, running));
    }

    @Test
    void whileOneQueryKeepsHalfTheBudgetOthersStayWithinTheirShares() {
        MemoryAccount stalled = holding(patient, AccountKind.QUERY, 2 * MIB);
        assertTrue(patient.tryTake(stalled, 14 * MIB, running));
        MemoryAccount second = holding(patient, AccountKind.QUERY, 2 * MIB);
        assertTrue(patient.tryTake(second, 2 * MIB, running));
        assertFalse(patient.tryTake(second, MIB, running));
        assertEquals(4 * MIB, holding(patient, AccountKind.QUERY, 2 * MIB).guaranteedBytes);
        finish(patient, stalled);
        assertTrue(patient.tryTake(second, 4 * MIB, running));
    }

    @Test
    void idleSharesAreLentUntilTheMemoryIsReallyInUse() {
        List<MemoryAccount> stalled = sixQueries(impatient, 2 * MIB);
        for (int borrowers = 0; borrowers < 5; borrowers++) {
            assertEquals(0, holding(impatient, AccountKind.QUERY, 2 * MIB).guaranteedBytes);
        }
        assertEquals(ErrorCode.BUSY, refusal(() -> holding(impatient, AccountKind.QUERY, 2 * MIB)));

        stalled.forEach(lender -> impatient.take(lender, 2 * MIB, true, running));
        assertEquals(34 * MIB, impatient.used());
    }

    @Test
    void aBorrowerSpillsRatherThanKeepWhatOthersArePromised() {
        List<MemoryAccount> stalled = sixQueries(impatient, 2 * MIB);
        MemoryAccount borrower = holding(impatient, AccountKind.QUERY, 2 * MIB);
        assertFalse(impatient.tryTake(borrower, MIB, running));
        stalled.subList(0, 2).forEach(lender -> finish(impatient, lender));
        assertTrue(impatient.tryTake(borrower, MIB, running));
    }

    @Test
    void aFragmentIsRefusedForOthersOnlyUntilItsQueryAnswers() {
        holding(impatient, AccountKind.QUERY, 31 * MIB);
        assertEquals(ErrorCode.BUSY, refusal(() -> holding(impatient, AccountKind.FRAGMENT, 8 * MIB)));
        MemoryAccount late = new MemoryAccount(AccountKind.FRAGMENT);
        late.answering = true;
        impatient.take(late, 8 * MIB, true, running);
        assertEquals(8 * MIB, late.bytes);
    }

    @Test
    void ofTwoQueriesThatWaitForEachOtherTheYoungerGivesWay() {
        MemoryAccount older = holding(patient, AccountKind.QUERY, 12 * MIB);
        MemoryAccount younger = holding(patient, AccountKind.QUERY, 12 * MIB);
        CompletableFuture<Void> grown =
                CompletableFuture.runAsync(() -> patient.take(older, 13 * MIB, true, running), threads);
        assertEquals(ErrorCode.BUSY, refusal(() -> patient.take(younger, 13 * MIB, true, running)));
        finish(patient, younger);
        grown.join();
    }
}
