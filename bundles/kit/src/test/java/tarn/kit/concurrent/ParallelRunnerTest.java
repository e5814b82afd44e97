package tarn.kit.concurrent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParallelRunnerTest {
    private final ParallelRunner runner = new ParallelRunner("test");

    @AfterEach
    void close() {
        runner.close();
    }

    @Test
    void theCallerRunsTheFirstShareAndWaitsForTheOthers() throws InterruptedException {
        CountDownLatch started = new CountDownLatch(2);
        Map<Integer, Thread> threads = new ConcurrentHashMap<>();
        runner.run(
                2,
                index -> {
                    started.countDown();
                    assertTrue(started.await(30, TimeUnit.SECONDS));
                    threads.put(index, Thread.currentThread());
                },
                () -> {});
        assertSame(Thread.currentThread(), threads.get(0));
        assertEquals(2, threads.size());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aCheckedFailureStopsTheOthersAndReachesTheCallerAsItIs(int failing) {
        IOException failure = new IOException("The client has gone");
        CountDownLatch stopped = new CountDownLatch(1);
        ParallelRunner.WorkerTask<Exception> task = index -> {
            if (index == failing) {
                throw failure;
            }
            assertTrue(stopped.await(30, TimeUnit.SECONDS));
        };
        assertSame(failure, assertThrows(IOException.class, () -> runner.run(2, task, stopped::countDown)));
        assertEquals(0, stopped.getCount());
    }
}
