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
import tarn.bench.engine.Http;
import tarn.bench.engine.Lab;
import tarn.bench.engine.Tarn;
import tarn.bench.measure.Report;
import tarn.bench.measure.Timer;

/** Each role's footprint, and the longest wait that a client sees while a bundle is replaced. */
public final class UpdateSuite implements Suite {
    private static final List<String> SWAPPED = List.of(
            "node",
            "ingest.rest",
            "intake",
            "msgclient",
            "operator",
            "databases",
            "store.columnar",
            "query.planner",
            "query.engine",
            "files",
            "ledger",
            "network");
    private static final long IDLE_MILLIS = 5_000;
    private static final long AFTER_SWAP_MILLIS = 1_000;

    @Override
    public void run(Run run) throws Exception {
        Report report = run.report();
        report.section("Roles");
        Map<String, Tarn> nodes = new LinkedHashMap<>();
        for (String role : List.of("standalone", "master", "operator", "query", "publisher")) {
            nodes.put(role, Tarn.started(run.lab(), role));
        }
        Thread.sleep(IDLE_MILLIS);
        nodes.values().forEach(Tarn::close);
        for (Map.Entry<String, Tarn> entry : nodes.entrySet()) {
            String role = entry.getKey();
            try (Tarn node = entry.getValue()) {
                report.atMost(role + ": start", Timer.millis(node::start), "ms", 2_000);
                Thread.sleep(IDLE_MILLIS);
                report.atMost(role + ": idle memory", node.server().residentMegabytes(), "MB", 128);
            }
            for (Path file : packages()) {
                if (String.valueOf(file.getFileName()).matches(".*" + role + ".*\\.tar\\.gz")) {
                    report.atMost(role + ": package", Files.size(file) / 1e6, "MB", Report.NONE);
                }
            }
        }
        report.section("Longest wait of a writing or querying client during a hot update");
        try (Tarn node = Tarn.started(run.lab(), "standalone")) {
            node.loadWithin(Workloads.READINGS, run.rows() / 100, 1, 4, true, run.loadSeconds());
            String admin = "Authorization: Bearer "
                    + Files.readString(node.directory("anylog/admin.token")).strip();
            for (String bundle : SWAPPED) {
                Path jar = Lab.CHECKOUT.resolve("runtime/roles/target/tarn/bundles/tarn." + bundle + ".jar");
                report.atMost(
                        "tarn." + bundle, longestWait(node, () -> node.run("bundle update " + jar, admin)), "ms", 250);
            }
        }
    }

    /** None unless the whole project has been built. */
    private static List<Path> packages() throws IOException {
        Path built = Lab.CHECKOUT.resolve("runtime/packages/target");
        return Files.isDirectory(built) ? Lab.files(built) : List.of();
    }

    private static double longestWait(Tarn node, Timer.Work swap) throws Exception {
        List<Http.Request> requests = List.of(
                node.write(Workloads.READINGS, 0, 1, true),
                Tarn.select(Tarn.JSON, "select count(*), avg(value) from readings"));
        for (Http.Request request : requests) {
            node.millis(request, new Timer(0.1));
        }
        AtomicBoolean swapping = new AtomicBoolean(true);
        double[] longest = new double[requests.size()];
        Timer.together(requests.size() + 1, thread -> {
            try (Http http = new Http(node.httpPort())) {
                if (thread == requests.size()) {
                    swap.run();
                    Thread.sleep(AFTER_SWAP_MILLIS);
                }
                while (thread < requests.size() && swapping.get()) {
                    longest[thread] = Math.max(longest[thread], Timer.millis(() -> http.send(requests.get(thread))));
                    Thread.sleep(5);
                }
            } finally {
                swapping.set(false);
            }
        });
        return Arrays.stream(longest).max().orElseThrow();
    }
}
