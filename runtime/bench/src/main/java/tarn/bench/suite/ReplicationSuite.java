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

/** What a second copy and a publisher cost, and how soon a cluster recovers. */
public final class ReplicationSuite implements Suite {
    private static final double RECOVERY_SECONDS = 10;

    @Override
    public void run(Run run) throws Exception {
        Workload work = Workloads.reference(run.rows() / 2);
        Report report = run.report();
        report.section(String.format(Locale.ROOT, "Replicas and the publisher, %,d rows, no archive", work.rows()));
        String master = Tarn.started(run.lab(), "master").address();
        Tarn main = member(run, master);
        Run.warmUp(work, main);
        double published = published(run, work, master, main);
        // Only now is the operator as warm as it will be for the figures that are set against this one.
        double lone = main.load(work);
        report.rate("Through a publisher, until queryable", published, "direct PUT", lone, 0.5);

        Tarn backup = member(run, master);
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
        double catchUp = Timer.millis(() -> {
            backup.server().signal("CONT");
            awaitCopy(backup, "missed", work.rows());
        });
        report.rate("Catching up after a freeze", work.rows() / catchUp * 1_000, "bulk load", lone, 1);

        Tarn queryNode = Tarn.started(run.lab(), "query", "--master", master);
        for (String signal : List.of("STOP", "KILL")) {
            queryNode.awaitCount("missed", work.rows());
            Query count = work.queries().get(0);
            // Long enough for the query node to go back to a main that has been frozen.
            Timer.samples(() -> queryNode.answer("missed", count), RECOVERY_SECONDS, 1);
            main.server().signal(signal);
            double millis = Timer.millis(() -> Answers.requireSame(
                    "Failover", queryNode.answer("missed", count), List.of(List.of((double) work.rows()))));
            report.atMost("A query just after SIG" + signal + " of the main", millis, "ms", 2_000);
            main.server().signal("CONT");
        }
    }

    static Tarn member(Run run, String master) throws Exception {
        return Tarn.started(run.lab(), "operator", "--master", master, "--cluster", "site")
                .withoutArchive();
    }

    /** Asks the member itself, since a query of the network would be answered by one that has the rows. */
    static void awaitCopy(Tarn member, String table, long rows) throws InterruptedException {
        Http.Request count = Tarn.selectLocally("select count(*) from " + table);
        Timer.await(
                "a copy of " + table, () -> Http.once(member.httpPort(), count).contains(":" + rows + "}"));
    }

    private static double published(Run run, Workload work, String master, Tarn operator) throws Exception {
        try (Tarn publisher = Tarn.started(run.lab(), "publisher", "--master", master)) {
            WaysIn ways = new WaysIn(operator);
            ways.published(publisher, "published_warm", work.rows());
            return ways.published(publisher, "published", work.rows());
        }
    }
}
