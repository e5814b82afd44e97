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

/** What a second copy and a publisher cost, and how soon a cluster recovers. */
public final class ReplicationSuite implements BenchmarkSuite {
    private static final double RECOVERY_SECONDS = 10;

    @Override
    public void run(SuiteContext suiteContext) throws Exception {
        Workload work = Workloads.reference(suiteContext.rows() / 2);
        MarkdownReport report = suiteContext.report();
        report.section(String.format(Locale.ROOT, "Replicas and the publisher, %,d rows, no archive", work.rows()));
        String master = TarnEngine.started(suiteContext.serverGroup(), "master").address();
        TarnEngine main = member(suiteContext, master);
        SuiteContext.warmUp(work, main);
        double published = published(suiteContext, work, master, main);
        // Only now is the operator as warm as it will be for the figures that are set against this one.
        double lone = main.load(work);
        report.rate("Through a publisher, until queryable", published, "direct PUT", lone, 0.5);

        TarnEngine backup = member(suiteContext, master);
        for (String table : List.of("published_warm", "published", work.data().table())) {
            awaitCopy(backup, table, work.rows());
        }
        Dataset copied = work.data().named("copied");
        main.load(copied.named("copied_warm"), work.rows() / 5);
        backup.server().awaitIdle();
        report.rate("Bulk load with a second copy", main.load(copied, work.rows()), "alone", lone, 0.6);

        backup.server().awaitIdle();
        backup.server().signal("STOP");
        main.load(work.data().named("missed"), work.rows());
        main.server().awaitIdle();
        double catchUp = RepeatTimer.millis(() -> {
            backup.server().signal("CONT");
            awaitCopy(backup, "missed", work.rows());
        });
        report.rate("Catching up after a freeze", work.rows() / catchUp * 1_000, "bulk load", lone, 1);

        TarnEngine queryNode = TarnEngine.started(suiteContext.serverGroup(), "query", "--master", master);
        for (String signal : List.of("STOP", "KILL")) {
            queryNode.awaitCount("missed", work.rows());
            BenchmarkQuery count = work.queries().get(0);
            // Long enough for the query node to go back to a main that has been frozen.
            RepeatTimer.samples(() -> queryNode.answer("missed", count), RECOVERY_SECONDS, 1);
            main.server().signal(signal);
            double millis = RepeatTimer.millis(() -> AnswerComparison.requireSame(
                    "Failover", queryNode.answer("missed", count), List.of(List.of((double) work.rows()))));
            report.atMost("A query just after SIG" + signal + " of the main", millis, "ms", 2_000);
            main.server().signal("CONT");
        }
    }

    static TarnEngine member(SuiteContext suiteContext, String master) throws Exception {
        return TarnEngine.started(suiteContext.serverGroup(), "operator", "--master", master, "--cluster", "site")
                .withoutArchive();
    }

    /** Asks the member itself, since a query of the network would be answered by one that has the rows. */
    static void awaitCopy(TarnEngine member, String table, long rows) throws InterruptedException {
        LoopbackHttpConnection.Request count = TarnEngine.selectLocally("select count(*) from " + table);
        RepeatTimer.await(
                "a copy of " + table,
                () -> LoopbackHttpConnection.sendOnNewConnection(member.httpPort(), count)
                        .contains(":" + rows + "}"));
    }

    private static double published(SuiteContext suiteContext, Workload work, String master, TarnEngine operator)
            throws Exception {
        try (TarnEngine publisher = TarnEngine.started(suiteContext.serverGroup(), "publisher", "--master", master)) {
            IngestMeasurements ways = new IngestMeasurements(operator);
            ways.published(publisher, "published_warm", work.rows());
            return ways.published(publisher, "published", work.rows());
        }
    }
}
