package tarn.bench.suite;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import tarn.bench.data.Dataset;
import tarn.bench.data.Query;
import tarn.bench.data.Workload;
import tarn.bench.data.Workloads;
import tarn.bench.engine.DuckDb;
import tarn.bench.engine.Http;
import tarn.bench.engine.HttpEngine;
import tarn.bench.engine.Lab;
import tarn.bench.engine.QuestDb;
import tarn.bench.engine.Tarn;
import tarn.bench.measure.Report;
import tarn.bench.measure.Timer;

/** The reference data on one node: bulk load, queries warm, cold and under load, output formats and disk. */
public final class CoreSuite implements Suite {
    private static final int CLIENTS = 8;

    @Override
    public void run(Run run) throws Exception {
        Workload work = Workloads.reference(run.rows());
        Report report = run.report();
        report.section(String.format(Locale.ROOT, "%s, %,d rows", work.title(), work.rows()));
        try (QuestDb quest = new QuestDb(run.lab()).start();
                DuckDb duck = new DuckDb(run.lab());
                Tarn tarn = Tarn.started(run.lab(), "standalone").withoutArchive()) {
            loads(run, work, tarn, quest);
            run.compare(work, tarn, quest, duck);
            String table = work.data().table();
            Http.Request period = Tarn.select(
                    Tarn.JSON,
                    "select count(*), avg(value) from " + table + " where period(minute, 1, now(), timestamp)");
            report.atMost("Last minute, by period()", quest.frozenFor(() -> tarn.millis(period, run.timer())), "ms", 1);
            quest.frozenFor(() -> WaysOut.formats(tarn, table, Workloads.raw(work.rows()), run.timer()))
                    .forEach((way, millis) -> report.atMost("The raw rows, " + way, millis, "ms", Report.NONE));
            for (Query query : chosen(work)) {
                report.time(
                        query.name() + ", " + CLIENTS + " clients",
                        quest.frozenFor(() -> together(tarn, table, query, run.timer())),
                        Map.of(quest.name(), together(quest, table, query, run.timer())),
                        Report.NONE);
            }
            tarn.close();
            quest.close();
            report.atMost(
                    "Disk, archive aside", (double) Lab.bytes(tarn.directory("data/dbms")) / work.rows(), "B/row", 14);
            WaysOut.consoles(
                    run,
                    tarn,
                    table,
                    List.of(chosen(work).get(0), Workloads.raw(Math.min(work.rows(), WaysOut.CONSOLE_ROWS))));
            cold(run, work, tarn, quest, "");
            tarn.close();
            quest.close();
            tarn.server().evictFiles();
            quest.server().evictFiles();
            cold(run, work, tarn, quest, ", files evicted");
            report.time(
                    "p99 of 5-minute buckets during a load",
                    quest.frozenFor(() -> duringLoad(tarn, work)),
                    Map.of(quest.name(), duringLoad(quest, work)),
                    Report.NONE);
        }
    }

    /** QuestDB's two loads, and the ratio to them that is asked for. */
    private record Bar(String name, double first, double second, double target) {}

    /** A new node is still compiling and growing its heap during a short load, so a second is timed too. */
    private static void loads(Run run, Workload work, Tarn tarn, QuestDb quest) throws Exception {
        Run.warmUp(work, quest);
        if (work.rows() > Dataset.ROWS_IN_MEMORY) {
            double theirs = quest.load(work);
            run.report().rate("Bulk load, no archive", Run.warmLoad(work, tarn, quest), quest.name(), theirs, 2);
            dropTable(tarn, work.data().table() + "_warm");
            return;
        }
        double questFirst = firstLoad(quest, work);
        double questSecond = quest.load(work);
        try (Tarn archiving = Tarn.started(run.lab(), "standalone")) {
            twoLoads(run, work, archiving, quest, new Bar("until archived", questFirst, questSecond, 1.2));
        }
        twoLoads(run, work, tarn, quest, new Bar("no archive", questFirst, questSecond, 2));
    }

    private static void twoLoads(Run run, Workload work, Tarn tarn, QuestDb quest, Bar bar) throws Exception {
        double first = quest.frozenFor(() -> {
            Run.warmUp(work, tarn);
            return firstLoad(tarn, work);
        });
        run.report().rate("First bulk load, " + bar.name(), first, quest.name(), bar.first(), bar.target());
        dropTable(tarn, work.data().table() + "_warm");
        dropTable(tarn, work.data().table() + "_first");
        double second = quest.frozenFor(() -> tarn.load(work));
        run.report().rate("Second bulk load, " + bar.name(), second, quest.name(), bar.second(), bar.target());
    }

    private static double firstLoad(HttpEngine engine, Workload work) throws Exception {
        return engine.load(work.data().named(work.data().table() + "_first"), work.rows());
    }

    private static void dropTable(Tarn tarn, String table) throws IOException {
        tarn.run("drop table " + table + " where dbms = " + Tarn.DBMS);
    }

    private static List<Query> chosen(Workload work) {
        return work.queries().stream()
                .filter(query -> query.minutes() == 5 || query.tags().equals("site"))
                .toList();
    }

    /** The time between answers when several clients ask at once. */
    private static double together(HttpEngine engine, String table, Query query, Timer timer) throws Exception {
        Http.Request request = engine.request(table, query);
        AtomicInteger answers = new AtomicInteger();
        double millis = Timer.millis(() -> Timer.together(CLIENTS, client -> {
            try (Http http = new Http(engine.httpPort())) {
                answers.addAndGet(Timer.samples(() -> http.send(request), 2 * timer.seconds(), 1)
                        .size());
            }
        }));
        return millis / answers.get();
    }

    /** Starts each engine in turn, and times its first answers. */
    private static void cold(Run run, Workload work, Tarn tarn, QuestDb quest, String how) throws Exception {
        run.report().atMost("Start, with this data" + how, Timer.millis(tarn::start), "ms", 2_000);
        List<Double> ours = firstAnswers(tarn, work);
        tarn.server().awaitIdle();
        List<Double> theirs = firstAnswers(quest.start(), work);
        for (int i = 0; i < ours.size(); i++) {
            run.report()
                    .time(
                            chosen(work).get(i).name() + ", first after a restart" + how,
                            ours.get(i),
                            Map.of(quest.name(), theirs.get(i)),
                            Report.NONE);
        }
    }

    private static List<Double> firstAnswers(HttpEngine engine, Workload work) throws Exception {
        List<Double> times = new ArrayList<>();
        for (Query query : chosen(work)) {
            times.add(Timer.millis(() ->
                    Http.once(engine.httpPort(), engine.request(work.data().table(), query))));
        }
        return times;
    }

    private static double duringLoad(HttpEngine engine, Workload work) throws Exception {
        String table = work.data().table();
        Http.Request query = engine.request(table, chosen(work).get(0));
        List<Http.Request> writes = engine.writes(
                work.data(), work.rows(), work.rows() + Math.min(work.rows(), 5_000_000), Dataset.BULK_ROWS, false);
        engine.millis(query, new Timer(0.5));
        AtomicBoolean loading = new AtomicBoolean(true);
        List<Double> samples = new ArrayList<>();
        Timer.together(2, thread -> {
            try (Http http = new Http(engine.httpPort())) {
                if (thread == 0) {
                    engine.send(writes, 1);
                }
                while (thread == 1 && loading.get()) {
                    samples.add(Timer.millis(() -> http.send(query)));
                    Thread.sleep(10);
                }
            } finally {
                loading.set(false);
            }
        });
        return Timer.percentile(samples, 99);
    }
}
