package tarn.itests.faults.network;

import static tarn.itests.faults.network.RowSets.copy;
import static tarn.itests.faults.network.RowSets.difference;
import static tarn.itests.faults.network.RowSets.intersection;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import tarn.itests.harness.TarnNode;

/** Which rows were sent and acknowledged, and which members are known to hold them. */
public final class RowHistory {
    private final BitSet acknowledged = new BitSet();

    /** Acknowledged by an operator, or by the publisher and since read from both members of a cluster. */
    private final BitSet loaded = new BitSet();

    private final Map<TarnNode, Holdings> members = new HashMap<>();
    private int next;

    private static final class Holdings {
        /** Rows that were sent to this member's cluster, or to the publisher. */
        final BitSet possible = new BitSet();

        /** Rows that a reply said are here. */
        BitSet promised = new BitSet();

        /** Rows that were read from here. */
        final BitSet verified = new BitSet();

        int losses;
    }

    /** What was known when a query began. */
    record Snapshot(BitSet loaded, Map<TarnNode, BitSet> promised) {}

    RowHistory(List<TarnNode> operators) {
        operators.forEach(operator -> members.put(operator, new Holdings()));
    }

    /** Numbers for new rows, which may end up on these members. */
    synchronized BitSet allocateNumbers(int count, List<TarnNode> possibleHolders) {
        BitSet rows = RowSets.range(next, next + count);
        next += count;
        possibleHolders.forEach(member -> of(member).possible.or(rows));
        return rows;
    }

    synchronized void acknowledge(BitSet rows) {
        acknowledged.or(rows);
    }

    /** @param lossesBefore the member's {@link #losses} when the rows were sent, since a later one voids the promise */
    synchronized void stored(BitSet rows, TarnNode member, int lossesBefore) {
        acknowledged.or(rows);
        loaded.or(rows);
        if (of(member).losses == lossesBefore) {
            of(member).promised.or(rows);
        }
    }

    /** An operator's reply to the publisher is not seen here, and until then a row may show on one member only. */
    synchronized void copied(BitSet rows) {
        loaded.or(rows);
    }

    synchronized void verify(TarnNode member, BitSet rows) {
        of(member).verified.or(rows);
        of(member).promised.or(intersection(rows, acknowledged));
    }

    /** Notes that a member's disk was damaged or set back, so that it is sure to hold only these rows. */
    public synchronized void noteLoss(TarnNode member, BitSet kept) {
        if (members.containsKey(member)) {
            of(member).losses++;
            of(member).promised = copy(kept);
            of(member).verified.clear();
        }
    }

    /** Marks every row as still to be read. */
    synchronized void forgetVerified() {
        members.values().forEach(holdings -> holdings.verified.clear());
    }

    synchronized int losses(TarnNode member) {
        return of(member).losses;
    }

    /** The rows that a node must hold. A node that is no operator has none. */
    public synchronized BitSet promised(TarnNode node) {
        return members.containsKey(node) ? copy(of(node).promised) : new BitSet();
    }

    synchronized BitSet verified(TarnNode member) {
        return copy(of(member).verified);
    }

    synchronized BitSet possible(TarnNode member) {
        return copy(of(member).possible);
    }

    public synchronized BitSet acknowledged() {
        return copy(acknowledged);
    }

    synchronized BitSet sent() {
        return RowSets.range(0, next);
    }

    synchronized Snapshot snapshot() {
        Map<TarnNode, BitSet> promised = new HashMap<>();
        members.keySet().forEach(member -> promised.put(member, promised(member)));
        return new Snapshot(copy(loaded), promised);
    }

    /**
     * The rows that an answer must hold: all that were loaded before it, less those that only unheard members may hold.
     */
    synchronized BitSet required(Snapshot before, Predicate<TarnNode> unheard) {
        BitSet excused = new BitSet();
        BitSet heard = new BitSet();
        before.promised().forEach((member, promised) -> {
            if (unheard.test(member)) {
                excused.or(of(member).possible);
            } else {
                heard.or(intersection(promised, of(member).promised));
            }
        });
        return difference(before.loaded(), difference(excused, heard));
    }

    private Holdings of(TarnNode member) {
        return Objects.requireNonNull(members.get(member), member + " is no member");
    }
}
