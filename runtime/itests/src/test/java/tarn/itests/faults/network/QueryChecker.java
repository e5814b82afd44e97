package tarn.itests.faults.network;

import static java.util.stream.Collectors.joining;
import static tarn.itests.faults.network.RowSets.intersection;

import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** Asks for the rows, and fails on any answer that a single database would not give and that does not say why. */
public final class QueryChecker {
    /** A query for rows goes back this far. The totals cover the older ones. */
    private static final int RECENT_ROWS = 1_500;

    private final FaultNetwork network;
    private final RowHistory history;
    private final Random random;

    public enum Result {
        WHOLE,
        UNHEARD,
        REFUSED
    }

    /** @param reason the refusal, or the members that were not heard */
    public record Outcome(Result result, String reason) {
        public Optional<String> unlessWhole() {
            return result == Result.WHOLE ? Optional.empty() : Optional.of(result + " " + reason);
        }
    }

    QueryChecker(FaultNetwork network, RowHistory history, long seed) {
        this.network = network;
        this.history = history;
        this.random = new Random(seed);
    }

    /** Asks the query node, or as often one of the operators. */
    public Outcome askAnyNode() {
        List<TarnNode> up = Stream.concat(Stream.generate(network::query).limit(4), network.operators().stream())
                .filter(network::isUp)
                .toList();
        return ask(up.isEmpty() ? network.query() : up.get(random.nextInt(up.size())));
    }

    /** Asks the whole network through a node, in one of the ways that there are. */
    public Outcome ask(TarnNode node) {
        boolean totals = random.nextBoolean();
        int first = Math.max(0, history.sent().length() - RECENT_ROWS);
        String select = totals ? AnswerChecks.TOTALS : AnswerChecks.rowsFrom(first);
        String options = AnswerChecks.OPTIONS + (random.nextBoolean() ? " and nodes=main" : " and nodes=all");
        String destination = random.nextInt(5) > 0
                ? "network"
                : network.operators().stream().map(network.relay()::address).collect(joining(","));

        RowHistory.Snapshot before = history.snapshot();
        RestResponse reply;
        try {
            reply = node.sql(TarnNode.DBMS, options, select, "destination", destination);
        } catch (UncheckedIOException brokenOff) {
            return new Outcome(Result.REFUSED, brokenOff.toString());
        }
        String unheard = reply.header("Tarn-Unheard");
        List<String> names = Stream.of(unheard.split(","))
                .map(entry -> entry.strip().replaceAll(";.*", ""))
                .toList();
        try {
            if (reply.status() != 200) {
                AnswerChecks.checkRefusal(reply);
                return new Outcome(Result.REFUSED, reply.text());
            }
            BitSet required = history.required(before, member -> names.contains(member.name()));
            if (totals) {
                AnswerChecks.checkTotals(reply.json(), required, history.sent());
            } else {
                AnswerChecks.checkRows(reply.json(), first, required, history.sent());
            }
        } catch (AssertionError wrong) {
            throw new AssertionError(
                    "%s. %s was asked \"%s\" with %s and destination %s; Tarn-Unheard was '%s'"
                            .formatted(wrong.getMessage(), node, select, options, destination, unheard),
                    wrong);
        }
        return new Outcome(unheard.isEmpty() ? Result.WHOLE : Result.UNHEARD, unheard);
    }

    /** Reads a member's own rows from a number on, and notes them as verified. Returns the refusal, if there is one. */
    Optional<String> verify(TarnNode member, int first) {
        BitSet promised = history.promised(member);
        RestResponse reply;
        try {
            reply = member.sql(TarnNode.DBMS, AnswerChecks.OPTIONS, AnswerChecks.rowsFrom(first), "destination", "");
        } catch (UncheckedIOException brokenOff) {
            return Optional.of(member + ": " + brokenOff);
        }
        if (reply.status() != 200) {
            return Optional.of(member + ": " + reply.text());
        }
        try {
            BitSet required = intersection(promised, history.promised(member));
            history.verify(member, AnswerChecks.checkRows(reply.json(), first, required, history.possible(member)));
            return Optional.empty();
        } catch (AssertionError wrong) {
            throw new AssertionError(wrong.getMessage() + ", among the own rows of " + member, wrong);
        }
    }
}
