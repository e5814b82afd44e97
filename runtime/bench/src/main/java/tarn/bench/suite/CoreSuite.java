package tarn.bench.suite;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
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
            Run.warmUp(work, quest);
            double questFirst = firstLoad(quest, work);
            double questSecond = quest.load(work);
            try (Tarn archiving = Tarn.started(run.lab(), "standalone")) {
                loads(run, work, archiving, quest, new Bar("until archived", questFirst, questSecond, 1.2));
            }
            loads(run, work, tarn, quest, new Bar("no archive", questFirst, questSecond, 2));
            duck.load(work);
            run.compare(work, tarn, quest, duck);
            String table = work.data().table();
            Http.Request period = Tarn.select(
                    Tarn.JSON,
                    "select count(*), avg(value) from " + table + " where period(minute, 1, now(), timestamp)");
            report.atMost("Last minute, by period()", tarn.millis(period, run.timer()), "ms", 1);
            formats(run, work, tarn);
            for (Query query : chosen(work)) {
                report.time(
                        query.name() + ", " + CLIENTS + " clients",
                        together(tarn, table, query, run.timer()),
                        Map.of(quest.name(), together(quest, table, query, run.timer())),
                        Report.NONE);
            }
            cold(run, work, tarn, quest);
            report.time(
                    "p99 of 5-minute buckets during a load",
                    duringLoad(tarn, work),
                    Map.of(quest.name(), duringLoad(quest, work)),
                    Report.NONE);
        }
    }

    /** QuestDB's two loads, and the ratio to them that is asked for. */
    private record Bar(String name, double first, double second, double target) {}

    /** A new node is still compiling and growing its heap during its first large load, so a second is timed too. */
    private static void loads(Run run, Workload work, Tarn tarn, QuestDb quest, Bar bar) throws Exception {
        double first = quest.frozenFor(() -> {
            Run.warmUp(work, tarn);
            return firstLoad(tarn, work);
        });
        run.report().rate("First bulk load, " + bar.name(), first, quest.name(), bar.first(), bar.target());
        for (String suffix : List.of("_warm", "_first")) {
            tarn.run("drop table " + work.data().table() + suffix + " where dbms = " + Tarn.DBMS);
        }
        double second = quest.frozenFor(() -> tarn.load(work));
        run.report().rate("Second bulk load, " + bar.name(), second, quest.name(), bar.second(), bar.target());
    }

    private static double firstLoad(HttpEngine engine, Workload work) throws Exception {
        return engine.load(
                work.data().named(work.data().table() + "_first"), work.rows(), work.rowsPerRequest(), 2, false);
    }

    private static List<Query> chosen(Workload work) {
        return work.queries().stream()
                .filter(query -> query.minutes() == 5 || query.tags().equals("site"))
                .toList();
    }

    private static void formats(Run run, Workload work, Tarn tarn) throws Exception {
        String table = work.data().table();
        Query raw = Workloads.raw(work.rows());
        for (String format : List.of("json", "json:output", "table")) {
            double millis = tarn.millis(Tarn.select("format=" + format, Tarn.sql(table, raw)), run.timer());
            run.report().atMost("The raw rows, format=" + format, millis, "ms", Report.NONE);
        }
        Query cast = Query.of(
                        "",
                        raw.kind(),
                        "timestamp::datetime('%d-%b-%Y %H:%M'), device::rjust(12), temperature::float(2)")
                .where(raw.where());
        run.report().atMost("The raw rows, three casts", tarn.millis(table, cast, run.timer()), "ms", Report.NONE);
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

    /** The first answer after a restart. The files are still in the operating system's cache. */
    private static void cold(Run run, Workload work, Tarn tarn, QuestDb quest) throws Exception {
        String table = work.data().table();
        tarn.close();
        run.report()
                .atMost(
                        "Disk, archive aside",
                        (double) Lab.bytes(tarn.directory("data/dbms")) / work.rows(),
                        "B/row",
                        14);
        run.report().atMost("Start, with this data", Timer.millis(tarn::start), "ms", 2_000);
        List<Double> times = new ArrayList<>();
        for (Query query : chosen(work)) {
            times.add(Timer.millis(() -> Http.once(tarn.httpPort(), tarn.request(table, query))));
        }
        quest.close();
        quest.start();
        for (Query query : chosen(work)) {
            double theirs = Timer.millis(() -> Http.once(quest.httpPort(), quest.request(table, query)));
            run.report()
                    .time(
                            query.name() + ", first after a restart",
                            times.remove(0),
                            Map.of(quest.name(), theirs),
                            Report.NONE);
        }
    }

    private static double duringLoad(HttpEngine engine, Workload work) throws Exception {
        String table = work.data().table();
        Http.Request query = engine.request(table, chosen(work).get(0));
        List<Http.Request> writes = engine.writes(
                work.data(), work.rows(), work.rows() + Math.min(work.rows(), 5_000_000), work.rowsPerRequest(), false);
        engine.millis(query, new Timer(1));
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
