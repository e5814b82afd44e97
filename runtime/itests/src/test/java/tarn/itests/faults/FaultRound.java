package tarn.itests.faults;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import tarn.itests.faults.FaultDeck.Drawn;
import tarn.itests.faults.kinds.Fault;
import tarn.itests.faults.kinds.FaultContext;
import tarn.itests.faults.network.FaultWorkload;
import tarn.itests.faults.network.QueryChecker;
import tarn.itests.harness.TarnNode;

/** Inflicts two faults at once on a healthy network, and waits until it is healthy again. */
final class FaultRound {
    private static final int SHORTEST_MILLIS = 300;
    private static final int LONGEST_MILLIS = 1_000;

    private final FaultContext context;
    private final FaultWorkload workload;
    private final RunReport report;
    private final List<Drawn> drawn;
    private final List<Fault> faults;
    private final List<QueryChecker.Result> results = new ArrayList<>();

    FaultRound(FaultContext context, RunReport report, List<Drawn> drawn) {
        this.context = context;
        this.workload = context.workload();
        this.report = report;
        this.drawn = drawn;
        this.faults = drawn.stream().map(Drawn::fault).toList();
    }

    void run() {
        long began = System.nanoTime();
        Duration length = Duration.ofMillis(context.random().nextInt(SHORTEST_MILLIS, LONGEST_MILLIS));
        report.note("Preparing " + drawn);
        faults.forEach(Fault::prepare);
        begin();
        report.note("Began " + drawn);
        hold(length);
        faults.forEach(Fault::end);
        report.note("Ended");

        // A node that is back must not answer with what it had when it left.
        workload.awaitLaunched();
        workload.queries().askAnyNode();
        report.note("All nodes run");
        faults.forEach(Fault::checkOutcome);
        context.recovery().awaitAll();
        report.note("Recovered");
        report.add(drawn, results, System.nanoTime() - began);
    }

    /** A member loses its data only while its replica holds every row that it has acknowledged. */
    private void begin() {
        List<TarnNode> losers = faults.stream()
                .flatMap(fault -> fault.nodesLosingData().stream())
                .filter(context.network().operators()::contains)
                .toList();
        if (losers.isEmpty()) {
            faults.forEach(Fault::begin);
        } else {
            workload.withoutWritesTo(losers, () -> {
                context.recovery().awaitCopies();
                faults.forEach(Fault::begin);
            });
        }
    }

    private void ask() {
        QueryChecker.Outcome outcome = workload.queries().askAnyNode();
        results.add(outcome.result());
        outcome.unlessWhole().ifPresent(report::note);
    }

    private void hold(Duration length) {
        long end = System.nanoTime() + length.toNanos();
        ask();
        workload.awaitLaunched();
        report.note("The launched nodes run");
        for (int i = 0; i < faults.size(); i++) {
            faults.get(i).checkWhileActive(faults.get(faults.size() - 1 - i));
        }
        workload.await("the faults have lasted", () -> {
            ask();
            return FaultWorkload.obstacleUnless(System.nanoTime() - end > 0, "they have not");
        });
        if (faults.stream().allMatch(Fault::allowsWholeAnswers)) {
            context.recovery().awaitWholeAnswer();
        }
        context.recovery().checkLedgers();
    }
}
