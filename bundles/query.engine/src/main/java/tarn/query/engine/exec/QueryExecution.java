package tarn.query.engine.exec;

import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.data.Block;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.function.FunctionCatalog;
import tarn.api.function.FunctionLibrary;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode.TableSource;
import tarn.api.query.CastProvider;
import tarn.api.query.Expr;
import tarn.api.sql.PlanningContext;
import tarn.api.sql.QueryPlan;
import tarn.columns.time.Timestamps;
import tarn.kit.schema.IdentifierRules;
import tarn.kit.security.CallerVariables;
import tarn.query.engine.cast.ResultCasts;
import tarn.query.engine.fanout.QueryFanout;
import tarn.query.engine.fanout.QueryRestartException;
import tarn.query.engine.fanout.ResultOmissions;
import tarn.query.engine.history.QueryTrace;
import tarn.query.engine.history.QueryTrace.QuerySnapshot;
import tarn.query.engine.output.ResultPage;
import tarn.query.engine.output.ResultSink;
import tarn.query.engine.task.ExtensionColumns;
import tarn.query.engine.task.QualifiedTableName;

/** Runs one query: plans it, runs the plan's stages, applies the casts and pushes the rows to a sink. */
public final class QueryExecution implements PlanningContext {
    private final EngineServices services;
    private final Caller caller;
    private final String sql;
    private final QueryOptions options;
    private final Cancellation cancellation = new Cancellation();
    private final Cancellation callerCancellation;
    private final QueryFanout fanout;
    private final QueryTrace trace;
    private final long now = Timestamps.now();

    public QueryExecution(EngineServices services, String sql, QueryOptions options, Request request) {
        checkAccess(options, request.caller());
        this.services = services;
        this.caller = request.caller();
        this.sql = sql;
        this.options = options;
        this.callerCancellation = request.cancellation();
        this.fanout = new QueryFanout(services.fanoutServices(), options.routing(), cancellation);
        this.trace = new QueryTrace(options.dbms(), sql, caller);
    }

    private static void checkAccess(QueryOptions options, Caller caller) {
        caller.checkRight(Right.READER, "A query");
        caller.checkDatabase(options.dbms());
        options.includedTables().forEach(table -> caller.checkDatabase(table.dbms()));
        for (Expr.Ref extension : options.extensions().values()) {
            if (extension.name().startsWith("+")) {
                CallerVariables.checkName(extension.name().substring(1), caller);
            }
        }
    }

    public QuerySnapshot snapshot() {
        return trace.snapshot();
    }

    public ResultOmissions omissions() {
        return fanout.omissions();
    }

    @SuppressWarnings("try") // The registrations are only there to be closed.
    public void run(ResultSink sink) throws IOException {
        services.history().begin(trace);
        try (Cancellation.Registration hangUp = callerCancellation.onCancel(this::propagateCancellation);
                Cancellation.Registration deadline = services.deadlines().schedule(options.maxTime(), cancellation)) {
            runWithRestarts(sink);
            trace.recordEnd(fanout, null);
        } catch (IOException | RuntimeException | Error failure) {
            trace.recordEnd(fanout, failure);
            throw failure;
        } finally {
            services.history().end(trace);
        }
    }

    private void propagateCancellation() {
        try {
            callerCancellation.check();
        } catch (TarnException reason) {
            cancellation.cancel(reason);
        }
    }

    /** The loop ends, because each restart either excludes a failed node or uses up one of a few replans. */
    private void runWithRestarts(ResultSink sink) throws IOException {
        while (true) {
            try {
                runOnce(sink);
                return;
            } catch (QueryRestartException restart) {
                if (sink.hasSentRows()) {
                    throw restart.failure();
                }
            }
        }
    }

    /** If the statement does not fit the ledger's schema, plans again with the sites' schemas, which may be newer. */
    private QueryPlan plan() {
        try {
            return (QueryPlan) services.planner().plan(sql, this);
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.SQL_FAILURE || !fanout.invalidateLedgerSchema()) {
                throw failure;
            }
            return (QueryPlan) services.planner().plan(sql, this);
        }
    }

    private void runOnce(ResultSink sink) throws IOException {
        QueryPlan plan = plan();
        ResultCasts casts = new ResultCasts(
                plan.columns(), options.zone(), now, services.switchboard().all(CastProvider.class));
        trace.recordPlan(plan, fanout.attempts().size());
        sink.begin(plan.columns());
        new PlanExecutor(fanout, cancellation, services)
                .run(plan.root(), block -> deliverRows(block, 0, block.rows(), casts, sink));
        cancellation.check();
    }

    /** Cast values are boxed, so a result with casts is delivered in small pages. */
    private boolean deliverRows(Block block, int from, int to, ResultCasts casts, ResultSink sink) {
        int step = casts.hasCasts() ? ResultCasts.ROWS_PER_PAGE : block.rows();
        long start = System.nanoTime();
        try {
            boolean wanted = true;
            for (int first = from; first < to && wanted; first += step) {
                cancellation.check();
                int end = Math.min(to, first + step);
                wanted = sink.accept(new ResultPage(block, first, end, casts.apply(block, first, end)));
                trace.recordOutput(end - first, 0);
            }
            return wanted;
        } catch (IOException failure) {
            TarnException known = TarnException.of("write the result", failure);
            // Unless the disk is full, a failed write means that the caller has disconnected.
            throw known.code() == ErrorCode.DISK_FULL
                    ? known
                    : new TarnException(ErrorCode.CANCELLED, known.getMessage(), failure);
        } finally {
            trace.recordOutput(0, System.nanoTime() - start);
        }
    }

    @Override
    public ZoneId zone() {
        return options.zone();
    }

    @Override
    public long now() {
        return now;
    }

    @Override
    public String variable(String name) {
        return ExtensionColumns.maskedVariable(new CallerVariables(services.variables(), caller), name)
                .orElseThrow(() -> new TarnException(
                        ErrorCode.BAD_SYNTAX, "!" + name + " is not set. Set it with: " + name + " = <value>"));
    }

    @Override
    public Map<String, Expr.Ref> extensions() {
        return options.extensions();
    }

    @Override
    public Schema schema(TableSource source) {
        String dbms = source.dbms();
        String table = source.table();
        if (!dbms.isEmpty() && !IdentifierRules.database(dbms).equals(options.dbms())) {
            throw new TarnException(
                    ErrorCode.SQL_FAILURE,
                    "The statement reads database '" + dbms + "', but the command names '" + options.dbms()
                            + "'. Write: sql " + dbms + " …");
        }
        Set<QualifiedTableName> tables = new LinkedHashSet<>(List.of(new QualifiedTableName(options.dbms(), table)));
        tables.addAll(options.includedTables());
        return fanout.resolveTables(List.copyOf(tables));
    }

    @Override
    public String timeColumn(TableSource table) {
        return fanout.timeColumn();
    }

    @Override
    public OptionalLong probe(PlanNode plan) {
        List<Long> first = new ArrayList<>();
        new PlanExecutor(fanout, cancellation, services).run(plan, block -> {
            if (first.isEmpty() && block.vectors().get(0).get(0) instanceof Long micros) {
                first.add(micros);
            }
            return first.isEmpty();
        });
        return first.isEmpty() ? OptionalLong.empty() : OptionalLong.of(first.get(0));
    }

    @Override
    public String dbms() {
        return options.dbms();
    }

    @Override
    public FunctionCatalog functions() {
        return new FunctionCatalog(services.switchboard().all(FunctionLibrary.class).stream()
                .flatMap(library -> library.functions().stream())
                .toList());
    }

    @Override
    public Optional<View> view(String dbms, String name) {
        return Optional.empty();
    }

    @Override
    public long estimateRows(TableSource table) {
        return 0;
    }
}
