package tarn.query.engine.exec;

import java.util.Map;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Request;
import tarn.query.engine.fanout.QueryFanout;
import tarn.query.engine.fanout.RoutingOptions;

/**
 * A statement as it was sent to this node.
 *
 * @param variables the values of those that the statement names
 * @param fanout takes the members that the reply must name as unheard
 */
public record StatementContext(
        EngineServices services,
        Request request,
        QueryOptions options,
        String sql,
        Map<String, String> variables,
        QueryFanout fanout,
        Cancellation cancellation) {
    public Caller caller() {
        return request.caller();
    }

    /** The same statement, as if it had {@code destination: network}. */
    public StatementContext acrossNetwork() {
        QueryOptions network = options.withRouting(options.routing().withDestination(RoutingOptions.NETWORK));
        return new StatementContext(services, request, network, sql, variables, fanout, cancellation);
    }
}
