package tarn.bench.suite;

import java.util.List;
import java.util.Locale;
import tarn.bench.data.Dataset;
import tarn.bench.data.Query;
import tarn.bench.data.Workload;
import tarn.bench.data.Workloads;
import tarn.bench.engine.Http;
import tarn.bench.engine.Tarn;
import tarn.bench.measure.Answers;
import tarn.bench.measure.Report;
import tarn.bench.measure.Timer;

/** What a query node adds to a query, and how that grows with the number of sites. All nodes share this machine. */
public final class NetworkSuite implements Suite {
    private static final int SITES = 8;

    @Override
    public void run(Run run) throws Exception {
        Workload work = Workloads.reference(run.rows() / 10);
        String table = work.data().table();
        run.report().section(String.format(Locale.ROOT, "Through a query node, %,d rows a site", work.rows()));
        String master = Tarn.started(run.lab(), "master").address();
        Tarn queryNode = Tarn.started(run.lab(), "query", "--master", master);
        Timer brief = new Timer(run.timer().seconds() / 2);
        Query buckets = work.queries().get(2);
        for (int sites = 1; sites <= SITES; sites++) {
            Tarn site = Tarn.started(run.lab(), "operator", "--master", master).withoutArchive();
            site.send(site.writes(work.data(), 0, work.rows(), Dataset.BULK_ROWS, false), 2);
            queryNode.awaitCount(table, sites * work.rows());
            site.server().awaitIdle();
            if (Integer.bitCount(sites) > 1) {
                continue;
            }
            // The calls between nodes are compiled only once they have run often, and all sites' compilers share the
            // cores.
            Http.Request count = queryNode.request(table, work.queries().get(0));
            try (Http http = new Http(queryNode.httpPort())) {
                Timer.samples(() -> http.send(count), run.loadSeconds() * (1 + sites / 4.0), 1);
            }
            for (Query query : sites == 1 ? work.queries() : List.<Query>of()) {
                Answers.requireSame(query.name(), queryNode.answer(table, query), site.answer(table, query));
                double added = queryNode.millis(table, query, brief) - site.millis(table, query, brief);
                run.report()
                        .atMost(
                                query.name() + ", more than local",
                                added,
                                "ms",
                                query.kind() == Query.Kind.RAW ? Report.NONE : 2);
            }
            Timer patient = new Timer(run.timer().seconds() * Math.min(sites, 4));
            run.report()
                    .atMost(
                            buckets.name() + " over " + sites + " of " + SITES + " sites",
                            queryNode.millis(table, buckets, patient),
                            "ms",
                            Report.NONE);
        }
    }
}
