package tarn.itests.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import tarn.itests.faults.FaultDeck.Drawn;
import tarn.itests.faults.kinds.FaultKind;
import tarn.itests.faults.network.FaultNetwork;
import tarn.itests.faults.network.QueryChecker.Result;
import tarn.itests.harness.Checkout;
import tarn.itests.harness.ProcessResult;
import tarn.itests.harness.TarnNode;

/** What a run has done: a line for each step, and a tally by kind of fault. */
final class RunReport {
    private static final int STEPS_SHOWN = 15;
    private static final Path KEPT = Checkout.ROOT.resolve("runtime/itests/target/fault-run");

    private final long seed;
    private final long began = System.nanoTime();
    private final List<String> steps = new ArrayList<>();
    private final Map<FaultKind, Tally> byKind = new EnumMap<>(FaultKind.class);
    private final Tally total = new Tally();

    private static final class Tally {
        final Map<Result, Integer> queries = new EnumMap<>(Result.class);
        int faults;
        long nanos;

        int of(Result result) {
            return queries.getOrDefault(result, 0);
        }

        String line(Object name) {
            return String.format(
                    Locale.ROOT,
                    "%-17s %6d %7d %7d %7d %9.1f%n",
                    name,
                    faults,
                    of(Result.WHOLE),
                    of(Result.UNHEARD),
                    of(Result.REFUSED),
                    nanos / 1e9 / faults);
        }
    }

    RunReport(long seed) {
        this.seed = seed;
    }

    void note(String step) {
        steps.add(Instant.now() + " " + step);
    }

    void add(List<Drawn> round, List<Result> results, long nanos) {
        round.forEach(drawn -> count(byKind.computeIfAbsent(drawn.kind(), kind -> new Tally()), 1, results, nanos));
        count(total, round.size(), results, nanos * round.size());
        System.out.printf(Locale.ROOT, "%d: %s, %.1f s%n", total.faults, round, nanos / 1e9);
    }

    private static void count(Tally tally, int faults, List<Result> results, long nanos) {
        tally.faults += faults;
        tally.nanos += nanos;
        results.forEach(result -> tally.queries.merge(result, 1, Integer::sum));
    }

    int faults() {
        return total.faults;
    }

    int queries(Result result) {
        return total.of(result);
    }

    /** Prints the tally, and keeps the history. */
    void finish() throws IOException {
        System.out.print(tally());
        Files.write(Files.createDirectories(KEPT).resolve("seed-" + seed + ".txt"), steps);
    }

    private String tally() {
        StringBuilder table = new StringBuilder(
                "Seed %d, %d s. Queries during faults are whole, name an unheard member, or are refused.%n"
                        .formatted(seed, (System.nanoTime() - began) / 1_000_000_000));
        table.append("Fault             Faults   Whole Unheard Refused s a round\n");
        byKind.forEach((kind, tally) -> table.append(tally.line(kind)));
        return table.append(total.line("All")).toString();
    }

    /** Kills the nodes, and keeps their logs and homes with the run's history. Returns what to tell the user. */
    String keepEvidence(FaultNetwork network) throws IOException {
        Path kept = Files.createTempDirectory(Files.createDirectories(KEPT), "seed-" + seed + "-");
        Files.write(kept.resolve("history.txt"), steps);
        List<TarnNode> nodes =
                Stream.concat(network.all().stream(), network.guests().stream()).toList();
        nodes.stream().filter(TarnNode::isAlive).forEach(TarnNode::kill);
        for (TarnNode node : nodes) {
            Files.writeString(kept.resolve(node.name() + ".log"), node.output());
            ProcessResult.run(
                    "cp",
                    "--archive",
                    node.home().toString(),
                    kept.resolve(node.name()).toString());
        }
        return "Seed %d failed after %d faults. Its history and the nodes' logs and homes are in %s. The last steps:%n%s"
                .formatted(
                        seed,
                        total.faults,
                        kept,
                        String.join("\n", steps.subList(Math.max(0, steps.size() - STEPS_SHOWN), steps.size())));
    }
}
