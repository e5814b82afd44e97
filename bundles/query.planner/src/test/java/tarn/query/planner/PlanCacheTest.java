package tarn.query.planner;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.time.ZoneId;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.function.FunctionCatalog;
import tarn.api.query.Expr;
import tarn.api.sql.QueryPlan;

class PlanCacheTest {
    private final FakePlanningContext context = new FakePlanningContext();

    @Test
    void aPlanIsReusedWhileItsInputsStayTheSame() {
        String sql = "select dev, avg(value) from m where n > 1 group by dev";
        QueryPlan first = context.plan(sql);
        assertSame(first, context.plan(sql));
    }

    @Test
    void aNewColumnInvalidatesThePlan() {
        assertEquals(4, context.plan("select * from m").columns().size());
        context.columns.add(new Column("extra", ColumnType.TEXT));
        assertEquals(5, context.plan("select * from m").columns().size());
    }

    @Test
    void anotherZoneInvalidatesThePlan() {
        assertPlannedAgain("timestamp > '2026-03-01 10:00'", () -> context.zone = ZoneId.of("Asia/Tokyo"));
    }

    @Test
    void aPlanThatReadsTheClockIsNotReused() {
        assertPlannedAgain("timestamp > now()", () -> context.clock = "2026-03-31T12:00:01Z");
    }

    @Test
    void aPlanThatReadsAVariableIsNotReused() {
        context.variables.put("wanted", "1");
        assertPlannedAgain("n = !wanted", () -> context.variables.put("wanted", "2"));
    }

    @Test
    void aPlanThatProbesTheRowsIsNotReused() {
        assertPlannedAgain("period(day, 1, '2026-03-01', timestamp)", () -> context.probeResult = OptionalLong.of(0));
    }

    @Test
    void aReplacedViewInvalidatesThePlan() {
        context.views.put("v", "select n from m");
        assertEquals(1, context.plan("select * from v").columns().size());
        context.views.put("v", "select n, dev from m");
        assertEquals(2, context.plan("select * from v").columns().size());
    }

    @Test
    void anotherCatalogOfFunctionsInvalidatesThePlan() {
        context.plan("select abs(n) from m");
        context.functions = new FunctionCatalog(List.of());
        context.assertRefused("select abs(n) from m", ErrorCode.SQL_FAILURE, "no function 'abs'");
    }

    @Test
    void theStatementsOfTheWarmUpCanBePlanned() {
        assertDoesNotThrow(new PlannerWarmUp()::run);
    }

    private void assertPlannedAgain(String condition, Runnable change) {
        Expr before = context.filter(condition);
        change.run();
        assertNotEquals(before, context.filter(condition));
    }
}
