package tarn.query.engine.exec;

import java.time.Duration;
import tarn.api.command.Request;
import tarn.api.node.Variables;
import tarn.api.query.QueryPlanner;
import tarn.api.wiring.Switchboard;
import tarn.kit.concurrent.ParallelRunner;
import tarn.kit.security.CallerVariables;
import tarn.query.engine.command.SqlArguments;
import tarn.query.engine.fanout.QueryFanout;
import tarn.query.engine.history.QueryHistory;

/** What every query on this node works with. */
public record EngineServices(
        QueryPlanner planner,
        Switchboard switchboard,
        Variables variables,
        QueryFanout.FanoutServices fanoutServices,
        QueryDeadlines deadlines,
        QueryHistory history,
        ParallelRunner printRunner,
        Duration defaultTimeout) {
    public QueryExecution prepare(SqlArguments line, String destination, Request request) {
        return new QueryExecution(this, line.statement(), parseOptions(line, destination, request), request);
    }

    public QueryOptions parseOptions(SqlArguments line, String destination, Request request) {
        return QueryOptions.of(
                line.dbms(),
                line.options(),
                destination,
                request,
                defaultTimeout,
                new CallerVariables(variables, request.caller()));
    }
}
