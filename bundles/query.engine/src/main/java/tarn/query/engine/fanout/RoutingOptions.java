package tarn.query.engine.fanout;

import java.time.Duration;
import tarn.api.command.Caller;

/**
 * Where a query goes, and what it does when a node does not answer.
 *
 * @param destination empty for this node, {@code network}, or peers as {@link tarn.api.net.RemoteDispatcher} reads them
 * @param roundRobin whether the members of a cluster take turns, rather than the main one answering
 * @param timeout how long the last member that could answer for a site may stay silent
 */
public record RoutingOptions(
        String destination, boolean roundRobin, boolean committed, boolean subset, Duration timeout, Caller caller) {}
