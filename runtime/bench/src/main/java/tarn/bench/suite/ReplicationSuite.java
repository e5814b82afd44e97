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
        main.load(copied.named("copied_warm"), work.rows() / 5, work.rowsPerRequest(), 2, false);
        backup.server().awaitIdle();
        report.rate(
                "Bulk load with a second copy",
                main.load(copied, work.rows(), work.rowsPerRequest(), 2, false),
                "alone",
                lone,
                0.6);

        backup.server().awaitIdle();
        backup.server().signal("STOP");
        main.load(work.data().named("missed"), work.rows(), work.rowsPerRequest(), 2, false);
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
            queryNode.millis("missed", count, new Timer(5));
            main.server().signal(signal);
            double millis = Timer.millis(() -> Answers.requireSame(
                    "Failover", queryNode.answer("missed", count), List.of(List.of((double) work.rows()))));
            report.atMost("A query just after SIG" + signal + " of the main", millis, "ms", 2_000);
            main.server().signal("CONT");
        }
    }

    private static Tarn member(Run run, String master) throws Exception {
        return Tarn.started(run.lab(), "operator", "--master", master, "--cluster", "site")
                .withoutArchive();
    }

    /** Asks the member itself, since a query of the network would be answered by one that has the rows. */
    private static void awaitCopy(Tarn member, String table, long rows) throws InterruptedException {
        String local = "sql " + Tarn.DBMS + " " + Tarn.JSON + " \"select count(*) from " + table + "\"";
        Timer.await("a copy of " + table, () -> member.run(local).contains(":" + rows + "}"));
    }

    private static double published(Run run, Workload work, String master, Tarn operator) throws Exception {
        try (Tarn publisher = Tarn.started(run.lab(), "publisher", "--master", master)) {
            double millis = 0;
            for (String table : List.of("published_warm", "published")) {
                List<Http.Request> writes =
                        publisher.writes(work.data().named(table), 0, work.rows(), work.rowsPerRequest(), false);
                operator.server().awaitIdle();
                millis = Timer.millis(() -> {
                    publisher.send(writes, 2);
                    operator.awaitCount(table, work.rows());
                });
            }
            return work.rows() / millis * 1_000;
        }
    }
}
