package tarn.itests.faults.kinds;

import java.time.Duration;
import java.util.List;
import tarn.itests.harness.TarnNode;

/** The wall clock jumps, and later jumps back. */
record ClockStep(TarnNode node, Duration step) implements Fault {
    @Override
    public List<TarnNode> victims() {
        return List.of();
    }

    @Override
    public boolean allowsWholeAnswers() {
        return true;
    }

    @Override
    public void begin() {
        node.clock().step(step);
    }

    @Override
    public void end() {
        node.clock().step(step.negated());
    }

    @Override
    public String toString() {
        return node.name();
    }
}
