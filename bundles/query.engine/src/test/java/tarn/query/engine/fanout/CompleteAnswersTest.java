package tarn.query.engine.fanout;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.ledger.NetworkTopology.LedgerState;
import tarn.api.ledger.UnheardMember;
import tarn.kit.json.Json;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;
import tarn.query.engine.testing.InMemoryQueryNetwork.QueryReply;
import tarn.query.engine.testing.TwoSitePlant;

/** An answer holds every cluster's rows once, whatever the ledger shows and however the members are named. */
class CompleteAnswersTest {
    private static final long MARCH_FIRST_TEN = 1_772_359_200_000_000L;

    private final TwoSitePlant plant;
    private final EngineNode node;

    CompleteAnswersTest(@TempDir Path home) {
        plant = TwoSitePlant.in(home);
        node = plant.queryNode();
    }

    private QueryReply count(String destination) {
        return node.run(
                "sql plant format=json:list and stat=false select count(*) as n from m",
                Caller.OWNER,
                Map.of("destination", destination),
                new Cancellation());
    }

    private EngineNode southReplica(String name) {
        EngineNode replica = plant.network().add(name, "south");
        TwoSitePlant.fillSouth(replica);
        return replica;
    }

    @Test
    void aSiteThatTheLedgerDoesNotListForATableIsAsked() {
        plant.south().published = false;
        plant.south().data.add("only_south", "n:INT", "7");
        assertEquals("10", node.rows("select count(*) from m"));
        assertEquals("7", node.rows("select n from only_south"));
    }

    @Test
    void aSilentSiteThatMightHoldTheTableFailsTheQueryWhileTheLedgerIsStale() {
        plant.south().published = false;
        plant.south().deliveredBytes = size -> 0;
        node.ledgerState = LedgerState.STALE;
        assertEquals(
                503,
                node.assertRefused("", "select count(*) from m", "south").code().httpStatus());
        assertEquals(
                503,
                node.assertRefused("", "select * from unheard_of", "south")
                        .code()
                        .httpStatus());
    }

    @Test
    void aSilentSiteThatACurrentLedgerDoesNotListIsOnlyNamed() {
        plant.south().published = false;
        plant.south().deliveredBytes = size -> 0;
        assertEquals(new QueryReply("[{\"n\":6}]", Map.of("Tarn-Unheard", "op2;since=unknown")), count("network"));
    }

    @Test
    void fractionsAreKeptThoughTheLedgerListsIntegers() {
        plant.north().data.add("drift", "v:INT", "1");
        plant.south().data.add("drift", "v:INT", "2");
        plant.network().freezeColumns();
        plant.south().data.add("drift", "v:FLOAT extra:TEXT", "2.5,x");
        assertEquals("5.5", node.rows("select sum(v) from drift"));
        node.ledgerState = LedgerState.STALE;
        assertEquals("x", node.rows("select max(extra) from drift"));
    }

    @Test
    void aColumnThatTheLedgerDoesNotListYetIsRead() {
        plant.north().data.add("grown", "v:INT", "1");
        plant.south().data.add("grown", "v:INT", "2");
        plant.network().freezeColumns();
        plant.south().data.add("grown", "v:INT extra:TEXT", "3,x");
        assertEquals(
                "x",
                node.records("", "select * from grown order by v")
                        .at("/2/extra")
                        .asText());
        assertEquals("x", node.rows("select max(extra) from grown"));
        node.assertRefused("", "select nowhere from grown", "no column");
    }

    @Test
    void namedMembersOfOneClusterCountItsRowsOnce() {
        EngineNode replica = southReplica("op3");
        String both = plant.south().member.address() + "," + replica.member.address();
        assertEquals("[{\"n\":4}]", count(both).text());
        assertEquals(
                "[{\"n\":10}]",
                count(both + "," + plant.north().member.address()).text());
        plant.south().deliveredBytes = size -> 0;
        assertEquals("[{\"n\":4}]", count(both).text());
    }

    @Test
    void aNamedMemberThatHasYetToJoinIsNotCountedBesideItsReplica() {
        EngineNode replica = southReplica("op3");
        replica.ownCluster = "none yet";
        assertEquals(
                "[{\"n\":4}]",
                count(plant.south().member.address() + "," + replica.member.address())
                        .text());
    }

    @Test
    void aNodeCountsOnceHoweverItIsSpelled() {
        southReplica("op3");
        assertEquals("[{\"n\":4}]", count("127.0.0.1:2,localhost:2").text());
        assertEquals("[{\"n\":4}]", count("localhost:2,localhost:4").text());
    }

    @Test
    void aMemberThatNoOneReachesIsNamedWithTheTimeItWasLastHeard() {
        EngineNode replica = southReplica("op3");
        plant.south().deliveredBytes = size -> 0;
        replica.unreached = List.of(new UnheardMember(plant.south().member, MARCH_FIRST_TEN));
        QueryReply reply = node.run("sql plant select count(*) from m");
        assertEquals(Map.of("Tarn-Unheard", "op2;since=2026-03-01T10:00:00Z"), reply.headers());
        assertEquals(
                "[{\"member\":\"op2\",\"address\":\"127.0.0.1:2\",\"since\":\"2026-03-01T10:00:00Z\"}]",
                Json.tree("the reply", reply.text()).at("/Statistics/0/Unheard").toString());
    }
}
