package tarn.query.engine;

import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.CastProvider;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Plan;
import tarn.api.query.Planner;
import tarn.columns.time.Timestamps;
import tarn.kit.CallerVariables;
import tarn.kit.Names;
import tarn.query.engine.cast.Casts;
import tarn.query.engine.fanout.BrokenOff;
import tarn.query.engine.fanout.Extensions;
import tarn.query.engine.fanout.Fanout;
import tarn.query.engine.fanout.TableName;
import tarn.query.engine.print.Page;

/** One query, from its text to the last row of its result. */
final class Execution implements Planner.Context {
    private final Engine engine;
    private final Caller caller;
    private final String sql;
    private final QueryOptions options;
    private final Cancellation cancellation = new Cancellation();
    private final Cancellation callers;
    private final Fanout fanout;
    private final Trace trace;
    private final long now = Timestamps.now();

    Execution(Engine engine, String sql, QueryOptions options, Request request) {
        checkAccess(options, request.caller());
        this.engine = engine;
        this.caller = request.caller();
        this.sql = sql;
        this.options = options;
        this.callers = request.cancellation();
        this.fanout = new Fanout(engine.means(), options.routing(), cancellation);
        this.trace = new Trace(options.dbms(), sql, caller);
    }

    private static void checkAccess(QueryOptions options, Caller caller) {
        caller.checkRight(Right.READER, "A query");
        caller.checkDatabase(options.dbms());
        options.included().forEach(table -> caller.checkDatabase(table.dbms()));
        for (Expr.Ref extension : options.extensions().values()) {
            if (extension.name().startsWith("+")) {
                CallerVariables.checkName(extension.name().substring(1), caller);
            }
        }
    }

    Trace.Summary summary() {
        return trace.summary();
    }

    Omissions omissions() {
        return new Omissions(fanout.missing(), fanout.unheard());
    }

    @SuppressWarnings("try") // The registrations are only there to be closed.
    void run(ResultSink sink) throws IOException {
        engine.history().begin(trace);
        try (Cancellation.Registration hangUp = callers.onCancel(this::passOnCancellation);
                Cancellation.Registration deadline = engine.deadlines().watch(options.maxTime(), cancellation)) {
            runUntilWhole(sink);
            trace.end(fanout, null);
        } catch (IOException | RuntimeException | Error failure) {
            trace.end(fanout, failure);
            throw failure;
        } finally {
            engine.history().end(trace);
        }
    }

    private void passOnCancellation() {
        try {
            callers.check();
        } catch (TarnException why) {
            cancellation.cancel(why);
        }
    }

    /** Each round that breaks off rules out a node, so this ends. */
    private void runUntilWhole(ResultSink sink) throws IOException {
        while (true) {
            try {
                attempt(sink);
                return;
            } catch (BrokenOff broken) {
                if (sink.sent()) {
                    throw broken.failure();
                }
            }
        }
    }

    /** A statement that does not fit the ledger's columns may fit those that a site has just got. */
    private Plan plan() {
        try {
            return engine.planner().plan(sql, this);
        } catch (TarnException refusal) {
            if (refusal.code() != ErrorCode.SQL_FAILURE || !fanout.doubtColumns()) {
                throw refusal;
            }
            return engine.planner().plan(sql, this);
        }
    }

    private void attempt(ResultSink sink) throws IOException {
        Plan plan = plan();
        Casts casts = new Casts(
                plan.columns(), options.zone(), now, engine.switchboard().all(CastProvider.class));
        trace.planned(plan, fanout.answers().size());
        sink.begin(plan.columns());
        Steps steps = new Steps(plan, fanout, cancellation);
        steps.run(new BlockSink() {
            private long seen;

            @Override
            public boolean accept(Block block) {
                int from = (int) Math.min(block.rows(), Math.max(0, plan.offset() - seen));
                int to = (int) Math.min(block.rows(), steps.limit() - seen);
                seen += to;
                return deliver(block, from, to, casts, sink) && seen < steps.limit();
            }
        });
        cancellation.check();
    }

    /** Cast values are objects, so they are made a few at a time. */
    private boolean deliver(Block block, int from, int to, Casts casts, ResultSink sink) {
        int step = casts.any() ? Casts.ROWS_AT_ONCE : block.rows();
        long start = System.nanoTime();
        try {
            boolean wanted = true;
            for (int first = from; first < to && wanted; first += step) {
                cancellation.check();
                int end = Math.min(to, first + step);
                wanted = sink.accept(new Page(block, first, end, casts.apply(block, first, end)));
                trace.delivered(end - first, 0);
            }
            return wanted;
        } catch (IOException failure) {
            TarnException known = TarnException.of("write the result", failure);
            // Short of a full disk, it is the caller who has gone.
            throw known.code() == ErrorCode.DISK_FULL
                    ? known
                    : new TarnException(ErrorCode.CANCELLED, known.getMessage(), failure);
        } finally {
            trace.delivered(0, System.nanoTime() - start);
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
        return Extensions.shown(new CallerVariables(engine.variables(), caller), name)
                .orElseThrow(() -> new TarnException(
                        ErrorCode.BAD_SYNTAX, "!" + name + " is not set. Set it with: " + name + " = <value>"));
    }

    @Override
    public Map<String, Expr.Ref> extensions() {
        return options.extensions();
    }

    @Override
    public Schema schema(String dbms, String table) {
        if (!dbms.isEmpty() && !Names.database(dbms).equals(options.dbms())) {
            throw new TarnException(
                    ErrorCode.SQL_FAILURE,
                    "The statement reads database '" + dbms + "', but the command names '" + options.dbms()
                            + "'. Write: sql " + dbms + " …");
        }
        Set<TableName> tables = new LinkedHashSet<>(List.of(new TableName(options.dbms(), table)));
        tables.addAll(options.included());
        return fanout.locate(List.copyOf(tables));
    }

    @Override
    public OptionalLong probe(Fragment fragment) {
        List<Long> first = new ArrayList<>();
        fanout.run(fragment, block -> {
            if (first.isEmpty() && block.vectors().get(0).get(0) instanceof Long micros) {
                first.add(micros);
            }
            return first.isEmpty();
        });
        return first.isEmpty() ? OptionalLong.empty() : OptionalLong.of(first.get(0));
    }
}
