package tarn.query.engine;

import java.time.Duration;
import tarn.api.command.Request;
import tarn.api.node.Variables;
import tarn.api.query.Planner;
import tarn.api.wiring.Switchboard;
import tarn.kit.CallerVariables;
import tarn.kit.Crew;
import tarn.query.engine.fanout.Fanout;

/** What every query on this node works with. */
record Engine(
        Planner planner,
        Switchboard switchboard,
        Variables variables,
        Fanout.Means means,
        Deadlines deadlines,
        History history,
        Crew printers,
        Duration usualTimeout) {
    Execution prepare(SqlLine line, String destination, Request request) {
        return new Execution(this, line.statement(), options(line, destination, request), request);
    }

    QueryOptions options(SqlLine line, String destination, Request request) {
        return QueryOptions.of(
                line.dbms(),
                line.options(),
                destination,
                request,
                usualTimeout,
                new CallerVariables(variables, request.caller()));
    }
}
