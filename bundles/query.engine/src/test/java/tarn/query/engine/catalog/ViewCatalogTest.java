package tarn.query.engine.catalog;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;
import tarn.query.engine.testing.TwoSitePlant;

class ViewCatalogTest {
    private final TwoSitePlant plant;
    private final EngineNode node;

    ViewCatalogTest(@TempDir Path home) {
        plant = TwoSitePlant.in(home);
        node = plant.queryNode();
        node.readOnly = false;
    }

    private String change(String statement) {
        return node.rows(statement);
    }

    @Test
    void aViewIsReadOnEveryNodeUntilItIsDropped() {
        assertEquals(
                "Created the view plant.totals.",
                change("create view totals (device, total) as select dev, sum(n) from m group by dev"));
        assertEquals("a,10", plant.south().rows("select * from totals where device = 'a'"));

        change("create or replace view totals as select count(*) as total from m");
        assertEquals("10", plant.south().rows("select total from totals"));

        change("drop view totals");
        node.assertRefused("", "select * from totals", "totals");
        node.assertRefused("", "drop view totals", "no view");
        assertEquals("There is no view 'plant.totals'.", change("drop view if exists totals"));
    }

    @Test
    void aNameBelongsToOneViewOrOneTable() {
        change("create view recent as select n from m");
        node.assertRefused("", "create view recent as select dev from m", "OR REPLACE");
        node.assertRefused("", "create view m as select 1 as one", "is a table");

        plant.north().data.add("recent", "n:INT", "1");
        node.assertRefused("", "select * from recent", "both a view and a table");
        change("drop view recent");
        assertEquals("1", node.rows("select * from recent"));
    }

    @Test
    void aConfinedUserIsShownOnlyTheNamesOfItsOwnViews() {
        change("create view counted as select count(*) as n from m");
        change("create view office.rates as select 7 as n");
        Caller confined = new Caller("line1", Right.READER, Set.of("plant"), Caller.Origin.HERE);

        assertEquals(
                "[{\"Database\":\"office\",\"View\":\"rates\",\"Query\":\"select 7 as n\",\"Materialized\":\"false\",\"Retention\":\"\"}]",
                node.run("get views where dbms = office and format = json").text());
        assertEquals(
                "[{\"Database\":\"plant\",\"View\":\"counted\",\"Query\":\"\",\"Materialized\":\"false\",\"Retention\":\"\"}]",
                node.run("get views where format = json", confined, Map.of(), new Cancellation())
                        .text());
    }

    @Test
    void aViewCannotBeIncluded() {
        change("create view recent as select n from m");
        node.assertRefused("include=(recent)", "select n from m", "is a view", "UNION ALL");
    }

    @Test
    void aViewThatCannotBeReadIsNotCreated() {
        node.assertRefused("", "create view broken as select nothing from m", "nothing");
        node.assertRefused("", "select * from broken", "has a table");
    }

    @Test
    void changingAViewNeedsAWriterAndAPost() {
        Caller reader = new Caller("reader", Right.READER);
        assertEquals(ErrorCode.FORBIDDEN, failureOf("sql plant create view v as select 1 as one", reader));
        node.readOnly = true;
        assertEquals(ErrorCode.WRONG_METHOD, failureOf("sql plant drop view if exists v", Caller.OWNER));
    }

    @Test
    void aViewNeedsTheRightsToItsTables() {
        change("create view office.copy as select n from plant.m");
        Caller confined = new Caller("clerk", Right.WRITER, Set.of("office"), Caller.Origin.HERE);

        assertEquals("10", node.rows("select count(*) from office.copy"));
        for (String statement : List.of(
                "select * from copy",
                "select (select max(n) from plant.m)",
                "explain select * from copy",
                "drop view plant.v")) {
            assertEquals(ErrorCode.FORBIDDEN, failureOf("sql office " + statement, confined), statement);
        }
    }

    private ErrorCode failureOf(String line, Caller caller) {
        return assertThrows(
                        TarnException.class,
                        () -> node.run(line, caller, Map.of("destination", "network"), new Cancellation()))
                .code();
    }
}
