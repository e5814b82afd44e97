package tarn.itests.faults.kinds;

import java.util.List;
import tarn.itests.harness.TarnNode;

/** One thing that goes wrong. The steps are called in this order, each for both faults of a round. */
public interface Fault {
    /** The nodes whose process or home it takes over, and that the other fault must leave alone. */
    List<TarnNode> victims();

    /** The nodes that lose stored data. What they hold is first copied, and their replicas keep theirs. */
    default List<TarnNode> nodesLosingData() {
        return List.of();
    }

    /** Whether the query node must still come to give whole answers, if the other fault allows that too. */
    default boolean allowsWholeAnswers() {
        return false;
    }

    /** Runs before either fault begins. */
    default void prepare() {}

    void begin();

    /** Checks what must hold while both faults last, once the nodes that they launched are ready. */
    default void checkWhileActive(Fault other) {}

    default void end() {}

    /** Checks the outcome and tidies up, once both faults have ended and all nodes run. */
    default void checkOutcome() {}
}
