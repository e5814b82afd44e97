package tarn.query.engine.change;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.QueryService;
import tarn.query.engine.testing.InMemoryQueryNetwork;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;

/** The statements that are refused. These nodes cannot commit, so one that got through would fail otherwise. */
class ChangeCoordinatorTest {
    private static final Caller CONFINED = new Caller("ann", Right.WRITER, Set.of("lab"), Caller.Origin.HERE);

    private EngineNode query;
    private EngineNode south;

    @BeforeEach
    void addNodes(@TempDir Path home) {
        InMemoryQueryNetwork network = new InMemoryQueryNetwork(home);
        query = network.add("query", "");
        query.readOnly = false;
        network.add("n1", "north").data.add("t", "row_id:INT tsd_name:TEXT n:INT", "1,1,10");
        south = network.add("s1", "south");
        south.data.add("t", "row_id:INT tsd_name:TEXT n:INT", "1,2,20");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "delete from plant.t",
                "update plant.t set n = 1",
                "truncate plant.t",
                "insert into plant.t values (1)",
                "create table plant.u (n int)",
                "alter table plant.t add m int",
                "drop table plant.t"
            })
    void aChangeNeedsPostTheWritersRightAndItsDatabase(String statement) {
        assertRefused(new Caller("bob", Right.USER), "plant", statement, "writer right");
        assertRefused(CONFINED, "lab", statement, "confined");
        assertRefused(Caller.OWNER, "plant subset=true", statement, "are for queries");
        query.readOnly = true;
        assertRefused(Caller.OWNER, "plant", statement, "POST");
        assertEquals(0, south.calls.get());
    }

    @Test
    void aConfinedWriterCannotReadAnotherDatabaseInASubquery() {
        Caller caller = new Caller("ann", Right.WRITER, Set.of("plant"), Caller.Origin.HERE);

        assertRefused(
                caller, "plant", "delete from t where n in (select n from lab.t)", "may not use the database 'lab'");
    }

    @Test
    void setTakesOnlyValuesOfItsOwnRowForTheTablesOwnColumns() {
        assertRefused(Caller.OWNER, "plant", "update t set row_id = 1", "system column");
        assertRefused(Caller.OWNER, "plant", "update t set m = 1", "no column 'm'");
        assertRefused(Caller.OWNER, "plant", "update t set n = 1, n = 2", "twice");
        assertRefused(Caller.OWNER, "plant", "update t set n = max(n)", "SET");
        assertRefused(Caller.OWNER, "plant", "update t set n = lag(n) over (order by n)", "SET");
    }

    @Test
    void aSiteOfAnOlderReleaseStopsTheChangeEverywhere() {
        south.deliveredBytes = size -> {
            throw new TarnException(ErrorCode.NOT_FOUND, "Nothing on this peer port serves POST /change.");
        };

        assertRefused(
                Caller.OWNER, "plant", "delete from t", "Nothing was changed. In cluster 'south': s1 runs a release");
    }

    @Test
    void otherBundlesAreToldWhatAStatementChanged() {
        Request request = Request.of("", Caller.OWNER, (type, headers) -> OutputStream.nullOutputStream());

        QueryService.ResultSummary summary = query.engine.select(
                "plant", "drop table if exists absent", null, Map.of(), "network", request, block -> true);

        assertEquals(Optional.of(new QueryService.ChangeSummary("DROP TABLE", 0)), summary.change());
    }

    private void assertRefused(Caller caller, String options, String statement, String words) {
        TarnException refusal = assertThrows(
                TarnException.class,
                () -> query.run(
                        "sql " + options + " \"" + statement + "\"",
                        caller,
                        Map.of("destination", "network"),
                        new Cancellation()));
        assertTrue(refusal.getMessage().contains(words), refusal.getMessage());
    }
}
