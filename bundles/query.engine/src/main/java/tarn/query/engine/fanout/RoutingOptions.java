package tarn.query.engine.fanout;

import java.time.Duration;
import tarn.api.command.Caller;

/**
 * Where a query goes, and what it does when a node does not answer.
 *
 * @param destination empty for this node, {@code network}, or a list of peers in {@link
 *     tarn.api.net.RemoteDispatcher}'s syntax
 * @param roundRobin whether a cluster's members take turns; otherwise the main member is tried first
 * @param timeout how long to wait for the last member that can answer for a site
 */
public record RoutingOptions(
        String destination, boolean roundRobin, boolean committed, boolean subset, Duration timeout, Caller caller) {
    /** The destination that stands for every cluster that holds the table. */
    public static final String NETWORK = "network";

    public RoutingOptions withDestination(String other) {
        return new RoutingOptions(other, roundRobin, committed, subset, timeout, caller);
    }

    public boolean isNetwork() {
        return destination.equalsIgnoreCase(NETWORK);
    }
}
