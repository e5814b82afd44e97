package tarn.itests.faults.kinds;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.itests.harness.TarnNode;

/** A member's backup starts beside it, as a third member of its cluster. */
final class StartedBackup extends HomeCopyFault {
    private final TarnNode original;
    private @Nullable TarnNode backup;

    StartedBackup(FaultContext on) {
        super(on);
        original = on.anyOperator();
    }

    @Override
    public void prepare() {
        backup = on.network().introduce(on.network().createGuest("backup"), original.cluster());
        original.post("backup node where dest = " + backup.home(), original.asAdmin())
                .ok();
    }

    @Override
    public void begin() {
        Objects.requireNonNull(backup).launch();
    }

    @Override
    public void checkOutcome() {
        TarnNode member = Objects.requireNonNull(backup);
        String policy = awaitPolicy(member);
        // The publisher may have left rows with it while the others were away.
        on.workload().withoutWritesTo(List.of(), () -> {
            on.recovery().awaitCopies();
            retire(member, policy);
        });
    }

    @Override
    public String toString() {
        return "of " + original.name();
    }
}
