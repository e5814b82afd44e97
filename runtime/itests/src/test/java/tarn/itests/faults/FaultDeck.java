package tarn.itests.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import tarn.itests.faults.kinds.Fault;
import tarn.itests.faults.kinds.FaultContext;
import tarn.itests.faults.kinds.FaultKind;
import tarn.itests.harness.TarnNode;

/** Deals faults in pairs from a shuffled deck, so that each kind comes once before any comes twice. */
final class FaultDeck {
    /** After this many draws that clash with the first fault, the next kind is tried. */
    private static final int TRIES = 20;

    private final FaultContext context;
    private final List<FaultKind> kinds;
    private final List<FaultKind> deck = new ArrayList<>();

    record Drawn(FaultKind kind, Fault fault) {
        @Override
        public String toString() {
            return kind + " " + fault;
        }
    }

    FaultDeck(FaultContext context, List<FaultKind> kinds) {
        this.context = context;
        this.kinds = kinds;
    }

    /** Two faults, or one if none of the kinds can go with it. */
    List<Drawn> deal() {
        if (deck.size() < 2) {
            List<FaultKind> more = new ArrayList<>(kinds);
            Collections.shuffle(more, context.random());
            deck.addAll(more);
        }
        FaultKind kind = deck.remove(0);
        Drawn first = new Drawn(kind, kind.draw(context));
        for (FaultKind other : Stream.concat(deck.stream(), kinds.stream()).toList()) {
            for (int tries = 0; tries < TRIES; tries++) {
                Fault second = other.draw(context);
                if (compatible(first.fault(), second)) {
                    deck.remove(other);
                    return List.of(first, new Drawn(other, second));
                }
            }
        }
        return List.of(first);
    }

    /** Two faults never take over the same node, nor destroy both copies of the same data. */
    private boolean compatible(Fault one, Fault other) {
        List<TarnNode> lastCopies = one.nodesLosingData().stream()
                .flatMap(loser -> context.network().groupOf(loser).stream())
                .toList();
        return Collections.disjoint(one.victims(), other.victims())
                && Collections.disjoint(lastCopies, other.nodesLosingData());
    }
}
