package tarn.query.planner;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.function.FunctionCatalog;
import tarn.api.node.Launch;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode;
import tarn.api.plan.ScanNode.TableSource;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.sql.PlanningContext;
import tarn.api.sql.QueryPlan;
import tarn.api.sql.QueryPlanner;
import tarn.query.functions.BuiltInFunctions;

/** A table, a clock and variables to plan against, which a test can change between plans. */
public final class FakePlanningContext implements PlanningContext {
    private static final QueryPlanner PLANNER = new SqlPlanner(new Launch(key -> null));
    private static final FunctionCatalog FUNCTIONS = new FunctionCatalog(new BuiltInFunctions().functions());

    public final List<Column> columns = new ArrayList<>(List.of(
            new Column("timestamp", ColumnType.TIMESTAMP),
            new Column("dev", ColumnType.TEXT),
            new Column("value", ColumnType.FLOAT),
            new Column("n", ColumnType.INT)));
    public final Map<String, String> variables = new HashMap<>();
    public final Map<String, String> views = new HashMap<>();
    public final List<Fragment> probes = new ArrayList<>();
    public ToLongFunction<String> rowCounts = table -> 1_000_000;
    public FunctionCatalog functions = FUNCTIONS;
    public ZoneId zone = ZoneOffset.UTC;
    public String clock = "2026-03-31T12:00:00Z";
    public OptionalLong probeResult = OptionalLong.empty();

    public static long micros(String instant) {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.parse(instant));
    }

    public QueryPlan plan(String sql) {
        return (QueryPlan) PLANNER.plan(sql, this);
    }

    /** What the stores run for a plan's first table. */
    public static Fragment firstFragment(PlanNode plan) {
        return plan instanceof ScanNode scan
                ? scan.fragment()
                : firstFragment(plan.inputs().get(0));
    }

    /** The filter that the stores run for a WHERE condition. */
    public Expr filter(String condition) {
        return Objects.requireNonNull(
                firstFragment(plan("select n from m where " + condition).root()).filter());
    }

    public void assertRefused(String sql, ErrorCode code, String phrase) {
        TarnException refusal = assertThrows(TarnException.class, () -> plan(sql));
        assertEquals(code, refusal.code(), refusal.getMessage());
        assertEquals(400, code.httpStatus());
        assertTrue(refusal.getMessage().contains(phrase), refusal.getMessage());
    }

    @Override
    public ZoneId zone() {
        return zone;
    }

    @Override
    public long now() {
        return micros(clock);
    }

    @Override
    public String variable(String name) {
        return Objects.requireNonNull(variables.get(name));
    }

    @Override
    public Map<String, Expr.Ref> extensions() {
        return Map.of();
    }

    @Override
    public Schema schema(TableSource table) {
        return new Schema(List.copyOf(columns));
    }

    @Override
    public String timeColumn(TableSource table) {
        return new Schema(columns).timeColumn();
    }

    @Override
    public OptionalLong probe(PlanNode plan) {
        probes.add(firstFragment(plan));
        return probeResult;
    }

    @Override
    public String dbms() {
        return "plant";
    }

    @Override
    public FunctionCatalog functions() {
        return functions;
    }

    @Override
    public Optional<View> view(String dbms, String name) {
        return Optional.ofNullable(views.get(name)).map(query -> new View(List.of(), query));
    }

    @Override
    public long estimateRows(TableSource table) {
        return rowCounts.applyAsLong(table.table());
    }
}
