package tarn.query.planner.file;

import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.function.FunctionCatalog;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode.TableSource;
import tarn.api.query.Expr;
import tarn.api.sql.PlanningContext;
import tarn.query.planner.syntax.SqlErrors;

/** What a value of a SQL file is bound against. It has no clock, since a file must give the same rows each time. */
record TablelessContext(FunctionCatalog functions, ZoneId zone) implements PlanningContext {
    static TarnException noTables() {
        return SqlErrors.semanticError(
                "A value in a SQL file cannot read a table or a variable. Write the value itself.");
    }

    @Override
    public long now() {
        throw SqlErrors.semanticError(
                "In a SQL file, the current time must stand alone as now(). Write the time itself.");
    }

    @Override
    public Map<String, Expr.Ref> extensions() {
        return Map.of();
    }

    @Override
    public String dbms() {
        throw noTables();
    }

    @Override
    public String variable(String name) {
        throw noTables();
    }

    @Override
    public Optional<View> view(String dbms, String name) {
        throw noTables();
    }

    @Override
    public Schema schema(TableSource table) {
        throw noTables();
    }

    @Override
    public String timeColumn(TableSource table) {
        throw noTables();
    }

    @Override
    public long estimateRows(TableSource table) {
        throw noTables();
    }

    @Override
    public OptionalLong probe(PlanNode plan) {
        throw noTables();
    }
}
