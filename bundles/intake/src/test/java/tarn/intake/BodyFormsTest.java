package tarn.intake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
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
import tarn.api.load.Body;
import tarn.api.load.Delivery;
import tarn.api.load.Forwarder;
import tarn.api.load.Mapping;
import tarn.api.load.Outcome;
import tarn.api.node.WorkDirectory;
import tarn.kit.Digests;
import tarn.kit.Json;

class BodyFormsTest {
    private final Rig rig;

    BodyFormsTest(@TempDir Path root) {
        rig = new Rig(root);
    }

    @AfterEach
    void stop() {
        rig.close();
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
                "\uFEFF[\n  {\n    `v` : 1\n  },\n  {`v`: 2}, {`v`: 3}\n]"
            })
    void everyFormGivesTheSameRows(String body) {
        assertEquals(3, rig.put(body).rows());
        assertEquals("[{v=1}, {v=2}, {v=3}]", rig.rows("t"));
    }

    @Test
    void aKeptBodyIsNotOverwrittenByLaterOnesAndCannotBeReadOnceClosed() throws IOException {
        List<Body> kept = new ArrayList<>();
        rig.loader.before = batch -> kept.add(batch.body().share());
        byte[] first = Rig.bytes("{`v`:1}\n".repeat(50_000));
        rig.put(Rig.to("t", false), first);
        rig.put("{`v`:2}\n".repeat(50_000));
        assertArrayEquals(first, kept.get(0).open().readAllBytes());

        InputStream late = kept.get(1).open();
        kept.get(1).close();
        rig.put("{`v`:3}\n".repeat(50_000));
        assertThrows(IOException.class, late::readAllBytes);
    }

    @Test
    void commasAndBracesInTextAreText() {
        rig.put("{`s`:`},\\`,{`},{`s`:`\\\\`},{`s`:`,`}");
        assertEquals("[{s=},\",{}, {s=\\}, {s=,}]", rig.rows("t"));
    }

    @Test
    void brokenJsonStoresNothingAndSaysWhere() {
        TarnException refusal = rig.refused("[{`v`: 1},\n{`v`: ", ErrorCode.BAD_DATA, "line 2, column 7");
        rig.refused("{`v`:1},{`v`:2}\n{`v`:,}", ErrorCode.BAD_DATA, "line 2");
        assertFalse(rig.refused("[{`v`: 1}", ErrorCode.BAD_DATA, "line 1")
                .getMessage()
                .contains("Source"));
        assertEquals("[]", rig.rows("t"), refusal.getMessage());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \n", "[]", "{}", "7", "[[1]]", "hello"})
    void aBodyWithoutRowsIsRefused(String body) {
        rig.refused(body, ErrorCode.BAD_DATA);
        assertEquals(List.of(), rig.loader.batches);
    }

    @Test
    void limitsAreRefusedByName() {
        rig.restart("limit.columns", "3", "limit.value", "600000", "limit.body", "1000000");
        rig.refused("{`a`:1,`b`:1,`c`:1,`d`:1}", ErrorCode.TOO_LARGE, "3 columns");
        rig.refused("{`a`:" + "[".repeat(70) + "]".repeat(70) + "}", ErrorCode.TOO_LARGE, "nesting");
        rig.refused("{`a`:`" + "x".repeat(600_001) + "`}", ErrorCode.TOO_LARGE, "tarn.limit.value");
        rig.refused("{`a`:[" + "1,".repeat(400_000) + "1]}", ErrorCode.TOO_LARGE, "tarn.limit.value");
        rig.refused("{`a`:1}".repeat(150_000), ErrorCode.TOO_LARGE, "tarn.limit.body");
        rig.put("{`a`:`" + "x".repeat(600_000) + "`}");
        assertEquals(List.of(Map.of("a", "x".repeat(600_000))), rig.loader.rows("t"));
        assertEquals(List.of(), rig.files(WorkDirectory.TEMPORARY, ""));
    }

    @Test
    void aTimedBodyLoadsOnceAndOthersEveryTime() {
        String timed = "{`timestamp`:`2026-03-01T10:00:00Z`,`v`:1}";
        assertEquals(Digests.of(timed.replace('`', '"')), rig.put(timed).hash());
        assertTrue(rig.put(timed).duplicate());
        assertFalse(rig.put("{`v`:2}").duplicate() || rig.put("{`v`:2}").duplicate());
        assertEquals("0", rig.put(Rig.to("t", true), Rig.bytes(timed)).hash());
        assertEquals(4, rig.loader.rows("t").size());
    }

    @Test
    void aBodyThatFailedLoadsWhenSentAgain() {
        String timed = "{`timestamp`:`2026-03-01T10:00:00Z`,`v`:1}";
        rig.loader.before = batch -> {
            throw new TarnException(ErrorCode.DISK_FULL, "full");
        };
        rig.refused(timed, ErrorCode.DISK_FULL);
        rig.loader.before = batch -> {};
        assertFalse(rig.put(timed).duplicate());
    }

    @Test
    void aBodyLargerThanTheBudgetSpillsAndLoadsAsOneBatch() {
        rig.restart("intake.memory", "400000");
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
                body.append("{`k0`:`dropped`,`late`:1.5,`n`:`bad`}");
            }
            body.append(Json.text(row));
            expected.add(row);
        }
        rig.loader.before =
                batch -> assertTrue(rig.files(WorkDirectory.TEMPORARY, "").size() >= 2, "body and blocks");
        rig.put(body.toString());
        assertEquals(expected, rig.loader.rows("t"));
        assertEquals(1, rig.loader.batches.size());
        assertEquals(List.of(), rig.files(WorkDirectory.TEMPORARY, ""));
    }

    @Test
    void aStalledStoreTurnsLaterRequestsAway() throws Exception {
        rig.restart("intake.memory", "1", "intake.wait.millis", "20");
        CountDownLatch stalled = new CountDownLatch(2);
        Semaphore store = new Semaphore(0);
        rig.loader.before = batch -> {
            stalled.countDown();
            store.acquireUninterruptibly();
        };
        ExecutorService senders = Executors.newCachedThreadPool();
        List<Future<Outcome>> held =
                List.of(senders.submit(() -> rig.put("{`v`:1}")), senders.submit(() -> rig.put("{`v`:1}")));
        stalled.await();
        rig.refused("{`v`:2}", ErrorCode.BUSY);
        store.release(3);
        assertEquals(2, held.get(0).get().rows() + held.get(1).get().rows());
        assertEquals(1, rig.put("{`v`:3}").rows());
        senders.shutdown();
    }

    @Test
    void withoutAnOperatorRowsAreRefused() {
        rig.loader.running = false;
        rig.refused("{`v`:1}", ErrorCode.NOT_AVAILABLE, "run operator");
    }

    @Test
    void aPublisherGetsBodiesAsTheyCameAndMappedRowsAsJson() throws IOException {
        List<String> forwarded = new ArrayList<>();
        rig.publishThrough(new Forwarder() {
            @Override
            public boolean running() {
                return true;
            }

            @Override
            public Outcome forward(Delivery to, Body body, long rows, String hash, boolean once) throws IOException {
                try (InputStream in = body.open()) {
                    forwarded.add(to.table() + " " + rows + " " + once + " "
                            + new String(in.readAllBytes(), UTF_8).replace('"', '`'));
                }
                return new Outcome(hash, rows, false, 0, List.of(), 0);
            }
        });
        rig.put("[{`timestamp`:1767225600}, {`timestamp`:`bad`}]");
        rig.refused("[{`v`:", ErrorCode.BAD_DATA);
        rig.intake.map(
                Rig.to("", true),
                new Mapping("all", "", "[kind]", "", "", List.of(), List.of("*")),
                new ByteArrayInputStream(Rig.bytes("{`kind`:`A b`,`timestamp`:1767225600,`v`:1.5,`ok`:true}")));
        assertEquals(
                List.of(
                        "t 2 true [{`timestamp`:1767225600}, {`timestamp`:`bad`}]",
                        "a_b 1 false {`kind`:`A b`,`timestamp`:`2026-01-01T00:00:00.000000Z`,`v`:1.5,`ok`:true}\n"),
                forwarded);
        assertEquals(List.of(), rig.loader.batches);
    }
}
