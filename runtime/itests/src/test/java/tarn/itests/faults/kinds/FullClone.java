package tarn.itests.faults.kinds;

import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.faults.network.FaultWorkload.obstacleUnless;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.itests.harness.TarnNode;

/** A copy of an operator that holds rows starts under another name and cluster, and must refuse. */
final class FullClone extends HomeCopyFault {
    private final TarnNode original;
    private @Nullable TarnNode clone;

    FullClone(FaultContext on) {
        super(on);
        original = on.anyOperator();
    }

    @Override
    public void prepare() {
        clone = on.network().introduce(on.network().createGuest("twin"), "elsewhere");
        on.images().of(original).files().copyTo(clone);
    }

    @Override
    public void begin() {
        Objects.requireNonNull(clone).launch();
    }

    @Override
    public void checkOutcome() {
        TarnNode refused = Objects.requireNonNull(clone);
        on.workload().await(refused + " ends", () -> obstacleUnless(!refused.isAlive(), "it runs"));
        assertNotEquals(0, refused.awaitExit());
        assertTrue(refused.output().contains("count twice"), refused.output());
        on.network().removeGuest(refused);
    }

    @Override
    public String toString() {
        return "of " + original.name();
    }
}
