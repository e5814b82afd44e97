package tarn.query.engine.fanout;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.kit.json.Json;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;
import tarn.query.engine.testing.InMemoryQueryNetwork.QueryReply;
import tarn.query.engine.testing.TwoSitePlant;

class QueryFailoverTest {
    private final TwoSitePlant plant;
    private final EngineNode node;

    QueryFailoverTest(@TempDir Path home) {
        plant = TwoSitePlant.in(home);
        node = plant.queryNode();
    }

    private EngineNode replica() {
        EngineNode replica = plant.network().add("op3", "south");
        TwoSitePlant.fillSouth(replica);
        return replica;
    }

    @Test
    void aClusterThatCannotAnswerFailsTheQueryAndIsNamed() {
        plant.south().deliveredBytes = size -> 0;
        assertEquals(
                503,
                node.assertRefused("", "select count(*) from m", "south", "subset")
                        .code()
                        .httpStatus());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select count(*), sum(n) from m",
                "select n from m",
                "select n from m order by n",
                "select n from m where period(hour, 9, now(), timestamp)"
            })
    void aReplyThatIsCutAtAnyByteCountsOnceOrNotAtAll(String select) {
        String northAlone = plant.north()
                .run("sql plant stat=false " + select, Caller.OWNER, Map.of(), new Cancellation())
                .text();
        String whole = node.rows(select);
        AtomicInteger cut = new AtomicInteger();
        plant.south().deliveredBytes = size -> Math.min(size - 1, cut.get());
        for (cut.set(0); cut.get() < 200; cut.addAndGet(3)) {
            QueryReply partial = node.run("sql plant subset=true and stat=false " + select);
            assertEquals(new QueryReply(northAlone, Map.of("Tarn-Missing", "south")), partial);
        }
        replica();
        for (cut.set(0); cut.get() < 200; cut.addAndGet(3)) {
            assertEquals(whole, node.rows(select));
        }
    }

    @Test
    void aSiteThatFailsAfterRowsWereSentFailsTheQuery() {
        String[] rows = IntStream.range(0, 20_000).mapToObj(Integer::toString).toArray(String[]::new);
        plant.south().data.add("big", "n:INT", rows);
        plant.south().data.add("big", "n:INT", rows);
        plant.south().deliveredBytes = size -> size * 3 / 4;
        node.assertRefused("subset=true", "select n from big", "south", "part of the way");
    }

    @Test
    void theSubsetHeaderNamesWhatIsMissingInTheStatistics() {
        plant.south().deliveredBytes = size -> 0;
        String reply = node.run(
                        "sql plant select count(*) from m",
                        Caller.OWNER,
                        Map.of("destination", "network", "subset", "true"),
                        new Cancellation())
                .text();
        JsonNode statistics = Json.tree("the reply", reply).at("/Statistics/0");
        assertEquals("1 [\"south\"]", statistics.get("Nodes") + " " + statistics.get("Missing"));
    }

    @Test
    void theMainMemberAnswersUnlessAllAreToTakeTurns() {
        EngineNode replica = replica();
        node.rows("select count(*) from m");
        assertEquals(0, replica.calls.get());
        for (int i = 0; i < 4; i++) {
            assertEquals("10", node.rows("nodes=all", "select count(*) from m"));
        }
        assertEquals(2, replica.calls.get());
    }

    @Test
    void aMemberThatIsBehindOrOfAnotherClusterDoesNotAnswer() {
        plant.south().behind = Optional.of("It is catching up.");
        node.assertRefused("", "select count(*) from m", "south", "catching up");
        plant.south().behind = Optional.empty();
        plant.south().ownCluster = "north";
        node.assertRefused("", "select count(*) from m", "south", "not an operator of this cluster");
        replica();
        assertEquals("10", node.rows("select count(*) from m"));
    }

    @Test
    void aWipedNodeDoesNotAnswerForTheMemberThatHadItsAddress() {
        plant.south().ownId = 99;
        node.assertRefused("", "select count(*) from m", "south", "not an operator of this cluster");
    }

    @Test
    void aMemberWithoutATableThatItsClusterHoldsDoesNotAnswerForIt() {
        EngineNode replica = replica();
        replica.data.add("fresh", "n:INT", "1", "2");
        assertEquals("2", node.rows("select count(*) from fresh"));
        replica.deliveredBytes = size -> 0;
        node.assertRefused("", "select count(*) from fresh", "south", "yet to receive");
    }

    @Test
    void committedCountsOnlyWhatEveryMemberHas() {
        plant.south().committed = Optional.of(
                Expr.test(Op.LESS, new Expr.Ref("n", ColumnType.INT), new Expr.Literal(ColumnType.INT, 3L)));
        assertEquals("8", node.rows("committed=true", "select count(*) from m"));
        assertEquals("10", node.rows("select count(*) from m"));
    }

    @Test
    void anOperatorReadsItsOwnClusterWithoutACall() {
        assertEquals("10", plant.north().rows("select count(*) from m"));
        assertEquals(0, plant.north().calls.get());
    }

    @Test
    void namedPeersAnswerForThemselves() {
        String reply = node.run(
                        "sql plant stat=false select count(*) from m",
                        Caller.OWNER,
                        Map.of("destination", "127.0.0.1:2"),
                        new Cancellation())
                .text();
        assertEquals("{\"Query\":[{\"count(*)\":4}]}", reply);
    }

    @Test
    void sitesMayDifferInColumnsAndTypes() {
        plant.north().data.add("drift", "v:INT", "1");
        plant.south().data.add("drift", "v:FLOAT extra:TEXT", "2.5,x");
        assertEquals("1.0,null;2.5,x", node.rows("select * from drift order by v"));
    }

    @Test
    void anErrorOfTheStatementIsNotHiddenBySubset() {
        assertEquals(
                ErrorCode.SQL_FAILURE,
                node.assertRefused("subset=true", "select n * 9223372036854775807 from m", "overflow")
                        .code());
    }

    @Test
    void maxTimeStopsTheWorkOnTheOperators() throws InterruptedException {
        CountDownLatch stopped = stall(() -> {});
        node.assertRefused("max_time=0.05 and subset=true", "select count(*) from m", "max_time");
        assertTrue(stopped.await(1, TimeUnit.MINUTES));
    }

    @Test
    void aCallerWhoHangsUpStopsTheWorkOnTheOperators() throws InterruptedException {
        Cancellation caller = new Cancellation();
        CountDownLatch stopped = stall(() -> caller.cancel(new TarnException(ErrorCode.CANCELLED, "Gone.")));
        assertThrows(
                TarnException.class,
                () -> node.run(
                        "sql plant select count(*) from m", Caller.OWNER, Map.of("destination", "network"), caller));
        assertTrue(stopped.await(1, TimeUnit.MINUTES));
    }

    /** Makes the south's scan wait until it is cancelled. */
    private CountDownLatch stall(Runnable meanwhile) {
        CountDownLatch stopped = new CountDownLatch(1);
        plant.south().data.beforeBlock = cancellation -> {
            CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
            cancellation.onCancel(() -> cancelled.complete(true));
            meanwhile.run();
            cancelled.join();
            stopped.countDown();
            cancellation.check();
        };
        return stopped;
    }
}
