package tarn.itests.faults.network;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** Inserts and drops numbered policies through the query node, and checks that no confirmed change is undone. */
public final class LedgerChanges {
    static final Duration REST = Duration.ofMillis(400);

    private static final int POLICIES_KEPT = 4;

    private final FaultNetwork network;

    /** Confirmed, and not yet being dropped. */
    private final BitSet inserted = new BitSet();

    private final BitSet dropped = new BitSet();

    /** The changes that each node is known to have had. */
    private final Map<TarnNode, Changes> known = new HashMap<>();

    private int next;

    record Changes(BitSet inserted, BitSet dropped) {}

    LedgerChanges(FaultNetwork network) {
        this.network = network;
    }

    /** A change without a 200 may or may not happen, so its policy is left out of the checks. */
    void change() {
        if (!network.isUp(network.query())) {
            return;
        }
        BitSet present = confirmed().inserted();
        boolean drop = present.cardinality() > POLICIES_KEPT;
        int id = drop ? present.nextSetBit(0) : next++;
        synchronized (this) {
            inserted.clear(id);
        }
        String command = drop
                ? "blockchain drop policy where id = " + id
                : "blockchain insert where policy = {\"sensor\": {\"id\": \"" + id + "\"}}";
        RestResponse reply;
        try {
            reply = network.query().post(command + " and local = false");
        } catch (UncheckedIOException noReply) {
            return;
        }
        if (reply.status() != 200) {
            AnswerChecks.checkRefusal(reply);
            return;
        }
        synchronized (this) {
            (drop ? dropped : inserted).set(id);
            known.put(network.query(), confirmed());
        }
    }

    synchronized Changes confirmed() {
        return new Changes(RowSets.copy(inserted), RowSets.copy(dropped));
    }

    public synchronized int confirmedCount() {
        return inserted.cardinality() + 2 * dropped.cardinality();
    }

    /** Notes that a node's copy of the ledger was wiped or set back. */
    public synchronized void noteLoss(TarnNode node) {
        known.remove(node);
    }

    /** Fails if a node has lost a change that it had. Returns what it lacks of some others. */
    Optional<String> check(TarnNode node, Changes wanted) {
        Changes had;
        synchronized (this) {
            had = known.get(node);
        }
        RestResponse reply = node.get("blockchain get sensor");
        if (reply.status() != 200) {
            AnswerChecks.checkRefusal(reply);
            return Optional.of(node + ": " + reply.text());
        }
        BitSet listed = new BitSet();
        reply.json().findValuesAsText("id").forEach(id -> listed.set(Integer.parseInt(id)));
        if (had != null) {
            assertEquals(Optional.empty(), missingChanges(listed, had), "A confirmed change was undone on " + node);
        }
        Optional<String> lacking = missingChanges(listed, wanted);
        if (lacking.isEmpty() && !node.equals(network.query())) {
            synchronized (this) {
                known.put(node, wanted);
            }
        }
        return lacking.map(changes -> node + " " + changes);
    }

    private Optional<String> missingChanges(BitSet listed, Changes changes) {
        BitSet missing = RowSets.difference(
                RowSets.intersection(changes.inserted(), confirmed().inserted()), listed);
        BitSet back = RowSets.intersection(changes.dropped(), listed);
        return missing.isEmpty() && back.isEmpty()
                ? Optional.empty()
                : Optional.of("lacks the policies " + missing + " and has the dropped ones " + back);
    }
}
