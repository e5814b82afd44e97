package tarn.itests.faults.kinds;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.itests.harness.TarnNode;

/** A copy of an operator that had no rows yet starts as a new site, and must become one. */
final class EmptyClone extends HomeCopyFault {
    private final String name;
    private @Nullable TarnNode clone;

    EmptyClone(FaultContext on) {
        super(on);
        name = "clone" + on.random().nextInt(1_000_000);
    }

    @Override
    public void begin() {
        clone = on.network().introduce(on.network().createGuest(name), name);
        on.images().empty().copyTo(clone);
        clone.launch();
    }

    @Override
    public void checkOutcome() {
        TarnNode site = Objects.requireNonNull(clone);
        retire(site, awaitPolicy(site));
    }

    @Override
    public String toString() {
        return name;
    }
}
