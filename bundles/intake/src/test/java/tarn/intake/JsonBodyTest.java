package tarn.intake;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.BufferedBody;
import tarn.api.load.LoadResult;
import tarn.api.node.WorkDirectory;
import tarn.kit.io.ContentHash;
import tarn.kit.json.Json;

class JsonBodyTest {
    private final IntakeFixture fixture;

    JsonBodyTest(@TempDir Path root) {
        fixture = new IntakeFixture(root);
    }

    @AfterEach
    void stop() {
        fixture.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[{`v`:1},{`v`:2},{`v`:3}]",
                "{`v`:1}\n{`v`:2}\n{`v`:3}\n",
                "{`v`:1}\r\n\r\n{`v`:2}\r{`v`:3}",
                "{`v`:1}{`v`:2}{`v`:3}",
                "{`v`:1},{`v`:2},\n{`v`:3},",
                "{`v`:1}\n{`v`:2} , {`v`:3}",
                "[{`v`:1}]\n[{`v`:2},{`v`:3}]",
                "{`v`:1}\0{`v`:2}\n{`v`:3}\n\0",
                "\uFEFF{`v`:1}\n\uFEFF[{`v`:2}]\uFEFF{`v`:3}",
                "\uFEFF[\n  {\n    `v` : 1\n  },\n  {`v`: 2}, {`v`: 3}\n]"
            })
    void everyFormGivesTheSameRows(String body) {
        assertEquals(3, fixture.put(body).rows());
        assertEquals("[{v=1}, {v=2}, {v=3}]", fixture.rows("t"));
    }

    @Test
    void aKeptBodyIsNotOverwrittenByLaterOnesAndCannotBeReadOnceClosed() throws IOException {
        List<BufferedBody> kept = new ArrayList<>();
        fixture.loader.beforeCommit = batch -> kept.add(batch.body().share());
        byte[] first = IntakeFixture.bytes("{`v`:1}\n".repeat(50_000));
        fixture.put(IntakeFixture.requestFor("t", false), first);
        fixture.put("{`v`:2}\n".repeat(50_000));
        assertArrayEquals(first, kept.get(0).open().readAllBytes());

        InputStream late = kept.get(1).open();
        kept.get(1).close();
        fixture.put("{`v`:3}\n".repeat(50_000));
        assertThrows(IOException.class, late::readAllBytes);
    }

    @Test
    void commasAndBracesInTextAreText() {
        fixture.put("{`s`:`},\\`,{`},{`s`:`\\\\`},{`s`:`,`}");
        assertEquals("[{s=},\",{}, {s=\\}, {s=,}]", fixture.rows("t"));
    }

    @Test
    void brokenJsonStoresNothingAndSaysWhere() {
        TarnException refusal = fixture.assertRefused("[{`v`: 1},\n{`v`: ", ErrorCode.BAD_DATA, "line 2, column 7");
        fixture.assertRefused("{`v`:1},{`v`:2}\n{`v`:,}", ErrorCode.BAD_DATA, "line 2");
        assertFalse(fixture.assertRefused("[{`v`: 1}", ErrorCode.BAD_DATA, "line 1")
                .getMessage()
                .contains("Source"));
        assertEquals("[]", fixture.rows("t"), refusal.getMessage());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \n", "[]", "{}", "7", "[[1]]", "hello"})
    void aBodyWithoutRowsIsRefused(String body) {
        fixture.assertRefused(body, ErrorCode.BAD_DATA);
        assertEquals(List.of(), fixture.loader.batches);
    }

    @Test
    void limitsAreRefusedByName() {
        fixture.restart("limit.columns", "3", "limit.value", "600000", "limit.body", "1000000");
        fixture.assertRefused("{`a`:1,`b`:1,`c`:1,`d`:1}", ErrorCode.TOO_LARGE, "3 columns");
        fixture.assertRefused("{`a`:" + "[".repeat(70) + "]".repeat(70) + "}", ErrorCode.TOO_LARGE, "nesting");
        fixture.assertRefused("{`a`:`" + "x".repeat(600_001) + "`}", ErrorCode.TOO_LARGE, "tarn.limit.value");
        fixture.assertRefused("{`a`:[" + "1,".repeat(400_000) + "1]}", ErrorCode.TOO_LARGE, "tarn.limit.value");
        fixture.assertRefused("{`a`:1}".repeat(150_000), ErrorCode.TOO_LARGE, "tarn.limit.body");
        fixture.put("{`a`:`" + "x".repeat(600_000) + "`}");
        assertEquals(List.of(Map.of("a", "x".repeat(600_000))), fixture.loader.rows("t"));
        assertEquals(List.of(), fixture.files(WorkDirectory.TEMPORARY, ""));
    }

    @Test
    void aTimedBodyLoadsOnceAndOthersEveryTime() {
        String timed = "{`timestamp`:`2026-03-01T10:00:00Z`,`v`:1}";
        assertEquals(ContentHash.of(timed.replace('`', '"')), fixture.put(timed).hash());
        assertTrue(fixture.put(timed).duplicate());
        assertFalse(fixture.put("{`v`:2}").duplicate() || fixture.put("{`v`:2}").duplicate());
        assertEquals(
                "0",
                fixture.put(IntakeFixture.requestFor("t", true), IntakeFixture.bytes(timed))
                        .hash());
        assertEquals(4, fixture.loader.rows("t").size());
    }

    @Test
    void aBodyThatFailedLoadsWhenSentAgain() {
        String timed = "{`timestamp`:`2026-03-01T10:00:00Z`,`v`:1}";
        fixture.loader.beforeCommit = batch -> {
            throw new TarnException(ErrorCode.DISK_FULL, "full");
        };
        fixture.assertRefused(timed, ErrorCode.DISK_FULL);
        fixture.loader.beforeCommit = batch -> {};
        assertFalse(fixture.put(timed).duplicate());
    }

    @Test
    void aBodyLargerThanTheBudgetSpillsAndLoadsAsOneBatch() {
        fixture.restart("intake.memory", "400000");
        Random random = new Random(1);
        StringBuilder body = new StringBuilder();
        List<Map<String, Object>> expected = new ArrayList<>();
        for (long n = 0; n < 70_000; n++) {
            Map<String, Object> row = new HashMap<>(Map.of("n", n));
            if (random.nextBoolean()) {
                row.put("k" + random.nextInt(4), "v" + random.nextInt(5_000));
            }
            if (n > 60_000 || random.nextInt(9) == 0) {
                row.put("late", random.nextGaussian());
            }
            if (random.nextInt(50) == 0) {
                body.append("{`k0`:`dropped`,`late`:1.5,`n`:`odd`,`timestamp`:`bad`}");
            }
            body.append(Json.toText(row));
            expected.add(row);
        }
        fixture.loader.beforeCommit =
                batch -> assertTrue(fixture.files(WorkDirectory.TEMPORARY, "").size() >= 2, "body and blocks");
        fixture.put(body.toString());
        assertEquals(expected, fixture.loader.rows("t"));
        assertEquals(1, fixture.loader.batches.size());
        assertEquals(List.of(), fixture.files(WorkDirectory.TEMPORARY, ""));
    }

    @Test
    void laterRequestsAreRefusedWhileAStalledStoreHoldsTheMemory() throws Exception {
        fixture.restart("intake.memory", "1", "intake.wait.millis", "20");
        CountDownLatch stalled = new CountDownLatch(2);
        Semaphore store = new Semaphore(0);
        fixture.loader.beforeCommit = batch -> {
            stalled.countDown();
            store.acquireUninterruptibly();
        };
        ExecutorService senders = Executors.newCachedThreadPool();
        List<Future<LoadResult>> held =
                List.of(senders.submit(() -> fixture.put("{`v`:1}")), senders.submit(() -> fixture.put("{`v`:1}")));
        stalled.await();
        fixture.assertRefused("{`v`:2}", ErrorCode.BUSY);
        store.release(3);
        assertEquals(2, held.get(0).get().rows() + held.get(1).get().rows());
        assertEquals(1, fixture.put("{`v`:3}").rows());
        senders.shutdown();
    }

    @Test
    void withoutAnOperatorRowsAreRefused() {
        fixture.loader.running = false;
        fixture.assertRefused("{`v`:1}", ErrorCode.NOT_AVAILABLE, "run operator");
    }
}
