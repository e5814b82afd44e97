package tarn.bench.suite;

import java.util.List;
import java.util.Locale;
import tarn.bench.data.BenchmarkQuery;
import tarn.bench.data.Dataset;
import tarn.bench.data.Workload;
import tarn.bench.data.Workloads;
import tarn.bench.engine.LoopbackHttpConnection;
import tarn.bench.engine.TarnEngine;
import tarn.bench.measure.AnswerComparison;
import tarn.bench.measure.MarkdownReport;
import tarn.bench.measure.RepeatTimer;

/** What a query node adds to a query, and how that grows with the number of sites. All nodes share this machine. */
public final class NetworkSuite implements BenchmarkSuite {
    private static final int SITES = 8;

    @Override
    public void run(SuiteContext suiteContext) throws Exception {
        Workload work = Workloads.reference(suiteContext.rows() / 10);
        String table = work.data().table();
        suiteContext.report().section(String.format(Locale.ROOT, "Through a query node, %,d rows a site", work.rows()));
        String master = TarnEngine.started(suiteContext.serverGroup(), "master").address();
        TarnEngine queryNode = TarnEngine.started(suiteContext.serverGroup(), "query", "--master", master);
        RepeatTimer brief = new RepeatTimer(suiteContext.timer().seconds() / 2);
        BenchmarkQuery buckets = work.queries().get(2);
        for (int sites = 1; sites <= SITES; sites++) {
            TarnEngine site = TarnEngine.started(suiteContext.serverGroup(), "operator", "--master", master)
                    .withoutArchive();
            site.send(site.writes(work.data(), 0, work.rows(), Dataset.BULK_ROWS, false), 2);
            queryNode.awaitCount(table, sites * work.rows());
            site.server().awaitIdle();
            if (Integer.bitCount(sites) > 1) {
                continue;
            }
            // Calls between nodes are compiled only after many runs, and all the sites share the cores.
            LoopbackHttpConnection.Request count =
                    queryNode.request(table, work.queries().get(0));
            try (LoopbackHttpConnection loopbackHttpConnection = new LoopbackHttpConnection(queryNode.httpPort())) {
                RepeatTimer.samples(
                        () -> loopbackHttpConnection.send(count), suiteContext.loadSeconds() * (1 + sites / 4.0), 1);
            }
            for (BenchmarkQuery query : sites == 1 ? work.queries() : List.<BenchmarkQuery>of()) {
                AnswerComparison.requireSame(query.name(), queryNode.answer(table, query), site.answer(table, query));
                double added = queryNode.millis(table, query, brief) - site.millis(table, query, brief);
                suiteContext
                        .report()
                        .atMost(
                                query.name() + ", more than local",
                                added,
                                "ms",
                                query.kind() == BenchmarkQuery.Kind.RAW ? MarkdownReport.NONE : 2);
            }
            RepeatTimer patient = new RepeatTimer(suiteContext.timer().seconds() * Math.min(sites, 4));
            suiteContext
                    .report()
                    .atMost(
                            buckets.name() + " over " + sites + " of " + SITES + " sites",
                            queryNode.millis(table, buckets, patient),
                            "ms",
                            MarkdownReport.NONE);
        }
    }
}
