package tarn.bench.suite;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import tarn.bench.data.Workloads;
import tarn.bench.engine.LoopbackHttpConnection;
import tarn.bench.engine.ServerGroup;
import tarn.bench.engine.TarnEngine;
import tarn.bench.measure.MarkdownReport;
import tarn.bench.measure.RepeatTimer;

/** Each role's footprint, and the longest wait that a client sees while a bundle is replaced. */
public final class UpdateSuite implements BenchmarkSuite {
    private static final List<String> SWAPPED = List.of(
            "node",
            "ingest.rest",
            "intake",
            "msgclient",
            "operator",
            "databases",
            "store.columnar",
            "query.functions",
            "query.planner",
            "query.engine",
            "files",
            "ledger",
            "network");
    private static final long IDLE_MILLIS = 5_000;
    private static final long AFTER_SWAP_MILLIS = 1_000;

    @Override
    public void run(SuiteContext suiteContext) throws Exception {
        MarkdownReport report = suiteContext.report();
        report.section("Roles");
        Map<String, TarnEngine> nodes = new LinkedHashMap<>();
        for (String role : List.of("standalone", "master", "operator", "query", "publisher")) {
            nodes.put(role, TarnEngine.started(suiteContext.serverGroup(), role));
        }
        Thread.sleep(IDLE_MILLIS);
        nodes.values().forEach(TarnEngine::close);
        for (Map.Entry<String, TarnEngine> entry : nodes.entrySet()) {
            String role = entry.getKey();
            try (TarnEngine node = entry.getValue()) {
                report.atMost(role + ": start", RepeatTimer.millis(node::start), "ms", 2_000);
                Thread.sleep(IDLE_MILLIS);
                report.atMost(role + ": idle memory", node.server().residentMegabytes(), "MB", 128);
            }
            for (Path file : packages()) {
                if (String.valueOf(file.getFileName()).matches(".*" + role + ".*\\.tar\\.gz")) {
                    report.atMost(role + ": package", Files.size(file) / 1e6, "MB", MarkdownReport.NONE);
                }
            }
        }
        report.section("Longest wait of a writing or querying client during a hot update");
        try (TarnEngine node = TarnEngine.started(suiteContext.serverGroup(), "standalone")) {
            node.loadWithin(Workloads.READINGS, suiteContext.rows() / 100, 1, 4, true, suiteContext.loadSeconds());
            String admin = "Authorization: Bearer "
                    + Files.readString(node.directory("anylog/admin.token")).strip();
            for (String bundle : SWAPPED) {
                Path jar = ServerGroup.CHECKOUT.resolve("runtime/roles/target/tarn/bundles/tarn." + bundle + ".jar");
                report.atMost(
                        "tarn." + bundle, longestWait(node, () -> node.run("bundle update " + jar, admin)), "ms", 250);
            }
        }
    }

    /** None unless the whole project has been built. */
    private static List<Path> packages() throws IOException {
        Path built = ServerGroup.CHECKOUT.resolve("runtime/packages/target");
        return Files.isDirectory(built) ? ServerGroup.files(built) : List.of();
    }

    private static double longestWait(TarnEngine node, RepeatTimer.Work swap) throws Exception {
        List<LoopbackHttpConnection.Request> requests = List.of(
                node.write(Workloads.READINGS, 0, 1, true),
                TarnEngine.select(TarnEngine.JSON, "select count(*), avg(value) from readings"));
        for (LoopbackHttpConnection.Request request : requests) {
            node.millis(request, new RepeatTimer(0.1));
        }
        AtomicBoolean swapping = new AtomicBoolean(true);
        double[] longest = new double[requests.size()];
        RepeatTimer.runConcurrently(requests.size() + 1, thread -> {
            try (LoopbackHttpConnection loopbackHttpConnection = new LoopbackHttpConnection(node.httpPort())) {
                if (thread == requests.size()) {
                    swap.run();
                    Thread.sleep(AFTER_SWAP_MILLIS);
                }
                while (thread < requests.size() && swapping.get()) {
                    longest[thread] = Math.max(
                            longest[thread],
                            RepeatTimer.millis(() -> loopbackHttpConnection.send(requests.get(thread))));
                    Thread.sleep(5);
                }
            } finally {
                swapping.set(false);
            }
        });
        return Arrays.stream(longest).max().orElseThrow();
    }
}
