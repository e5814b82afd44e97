package tarn.itests.faults.kinds;

import java.util.Locale;
import java.util.function.Function;
import tarn.itests.harness.fault.WallClock;

/** Every kind of fault, and how one of it is drawn. */
public enum FaultKind {
    KILL(on -> new ProcessKill(on, on.anyNode())),
    FREEZE(on -> new ProcessFreeze(on, on.anyNode())),
    CUT_OFF(LinkCut::isolate),
    CUT_ONE_WAY(LinkCut::oneWay),
    PART_MEMBERS(LinkCut::part),
    CLOCK_FORWARD(on -> new ClockStep(on.anyNode(), WallClock.YEAR)),
    CLOCK_BACK(on -> new ClockStep(on.anyNode(), WallClock.YEAR.negated())),
    FULL_DISK(on -> new FullDisk(on.anyNode())),
    RESTORE_COPY(on -> new ImageRestore(on, on.anyOperator(), false)),
    RESTORE_IN_PLACE(on -> new ImageRestore(on, on.anyOperator(), true)),
    RESTORE_ALONE(on -> new LoneRestore(
            on, new ImageRestore(on, on.anyOperator(), on.random().nextBoolean()))),
    RESTORE_MASTER(on ->
            new ImageRestore(on, on.anyOf(on.network().masters()), on.random().nextBoolean())),
    WIPE_MASTER(on -> new MasterWipe(on, on.anyOf(on.network().masters()))),
    CLONE_EMPTY(EmptyClone::new),
    CLONE_WITH_ROWS(FullClone::new),
    START_BACKUP(StartedBackup::new),
    FLIP_BITS(BitFlips::new),
    CUT_LOG(LogCut::new);

    @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
    private final Function<FaultContext, Fault> maker;

    FaultKind(Function<FaultContext, Fault> maker) {
        this.maker = maker;
    }

    public Fault draw(FaultContext context) {
        return maker.apply(context);
    }

    public static FaultKind named(String name) {
        return valueOf(name.strip().toUpperCase(Locale.ROOT));
    }
}
