package tarn.bench.suite;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import tarn.bench.data.BenchmarkQuery;
import tarn.bench.data.Dataset;
import tarn.bench.data.Workload;
import tarn.bench.data.Workloads;
import tarn.bench.engine.DuckDbEngine;
import tarn.bench.engine.HttpEngine;
import tarn.bench.engine.LoopbackHttpConnection;
import tarn.bench.engine.QuestDbEngine;
import tarn.bench.engine.ServerGroup;
import tarn.bench.engine.TarnEngine;
import tarn.bench.measure.MarkdownReport;
import tarn.bench.measure.RepeatTimer;

/** The reference data on one node: bulk load, queries warm, cold and under load, output formats and disk. */
public final class CoreSuite implements BenchmarkSuite {
    private static final int CLIENTS = 8;

    @Override
    public void run(SuiteContext suiteContext) throws Exception {
        Workload work = Workloads.reference(suiteContext.rows());
        MarkdownReport report = suiteContext.report();
        report.section(String.format(Locale.ROOT, "%s, %,d rows", work.title(), work.rows()));
        try (QuestDbEngine quest = new QuestDbEngine(suiteContext.serverGroup()).start();
                DuckDbEngine duck = new DuckDbEngine(suiteContext.serverGroup());
                TarnEngine tarnEngine = TarnEngine.started(suiteContext.serverGroup(), "standalone")
                        .withoutArchive()) {
            loads(suiteContext, work, tarnEngine, quest);
            suiteContext.compare(work, tarnEngine, quest, duck);
            String table = work.data().table();
            LoopbackHttpConnection.Request period = TarnEngine.select(
                    TarnEngine.JSON,
                    "select count(*), avg(value) from " + table + " where period(minute, 1, now(), timestamp)");
            report.atMost(
                    "Last minute, by period()",
                    quest.frozenFor(() -> tarnEngine.millis(period, suiteContext.timer())),
                    "ms",
                    1);
            quest.frozenFor(() -> OutputMeasurements.formats(
                            tarnEngine, table, Workloads.raw(work.rows()), suiteContext.timer()))
                    .forEach((way, millis) -> report.atMost("The raw rows, " + way, millis, "ms", MarkdownReport.NONE));
            for (BenchmarkQuery query : chosen(work)) {
                report.time(
                        query.name() + ", " + CLIENTS + " clients",
                        quest.frozenFor(() -> together(tarnEngine, table, query, suiteContext.timer())),
                        Map.of(quest.name(), together(quest, table, query, suiteContext.timer())),
                        MarkdownReport.NONE);
            }
            tarnEngine.close();
            quest.close();
            report.atMost(
                    "Disk, archive aside",
                    (double) ServerGroup.bytes(tarnEngine.directory("data/dbms")) / work.rows(),
                    "B/row",
                    14);
            OutputMeasurements.consoles(
                    suiteContext,
                    tarnEngine,
                    table,
                    List.of(
                            chosen(work).get(0),
                            Workloads.raw(Math.min(work.rows(), OutputMeasurements.CONSOLE_ROWS))));
            cold(suiteContext, work, tarnEngine, quest, "");
            tarnEngine.close();
            quest.close();
            tarnEngine.server().evictFiles();
            quest.server().evictFiles();
            cold(suiteContext, work, tarnEngine, quest, ", files evicted");
            report.time(
                    "p99 of 5-minute buckets during a load",
                    quest.frozenFor(() -> duringLoad(tarnEngine, work)),
                    Map.of(quest.name(), duringLoad(quest, work)),
                    MarkdownReport.NONE);
        }
    }

    /** QuestDB's two loads, and the ratio to them that is asked for. */
    private record Bar(String name, double first, double second, double target) {}

    /** A new node is still compiling and growing its heap during a short load, so a second is timed too. */
    private static void loads(SuiteContext suiteContext, Workload work, TarnEngine tarnEngine, QuestDbEngine quest)
            throws Exception {
        SuiteContext.warmUp(work, quest);
        if (work.rows() > Dataset.ROWS_IN_MEMORY) {
            double theirs = quest.load(work);
            suiteContext
                    .report()
                    .rate(
                            "Bulk load, no archive",
                            SuiteContext.warmLoad(work, tarnEngine, quest),
                            quest.name(),
                            theirs,
                            2);
            dropTable(tarnEngine, work.data().table() + "_warm");
            return;
        }
        double questFirst = firstLoad(quest, work);
        double questSecond = quest.load(work);
        try (TarnEngine archiving = TarnEngine.started(suiteContext.serverGroup(), "standalone")) {
            twoLoads(suiteContext, work, archiving, quest, new Bar("until archived", questFirst, questSecond, 1.2));
        }
        twoLoads(suiteContext, work, tarnEngine, quest, new Bar("no archive", questFirst, questSecond, 2));
    }

    private static void twoLoads(
            SuiteContext suiteContext, Workload work, TarnEngine tarnEngine, QuestDbEngine quest, Bar bar)
            throws Exception {
        double first = quest.frozenFor(() -> {
            SuiteContext.warmUp(work, tarnEngine);
            return firstLoad(tarnEngine, work);
        });
        suiteContext.report().rate("First bulk load, " + bar.name(), first, quest.name(), bar.first(), bar.target());
        dropTable(tarnEngine, work.data().table() + "_warm");
        dropTable(tarnEngine, work.data().table() + "_first");
        double second = quest.frozenFor(() -> tarnEngine.load(work));
        suiteContext.report().rate("Second bulk load, " + bar.name(), second, quest.name(), bar.second(), bar.target());
    }

    private static double firstLoad(HttpEngine engine, Workload work) throws Exception {
        return engine.load(work.data().named(work.data().table() + "_first"), work.rows());
    }

    private static void dropTable(TarnEngine tarnEngine, String table) throws IOException {
        tarnEngine.run("drop table " + table + " where dbms = " + TarnEngine.DBMS);
    }

    private static List<BenchmarkQuery> chosen(Workload work) {
        return work.queries().stream()
                .filter(query -> query.minutes() == 5 || query.tags().equals("site"))
                .toList();
    }

    /** The time between answers when several clients ask at once. */
    private static double together(HttpEngine engine, String table, BenchmarkQuery query, RepeatTimer timer)
            throws Exception {
        LoopbackHttpConnection.Request request = engine.request(table, query);
        AtomicInteger answers = new AtomicInteger();
        double millis = RepeatTimer.millis(() -> RepeatTimer.runConcurrently(CLIENTS, client -> {
            try (LoopbackHttpConnection loopbackHttpConnection = new LoopbackHttpConnection(engine.httpPort())) {
                answers.addAndGet(
                        RepeatTimer.samples(() -> loopbackHttpConnection.send(request), 2 * timer.seconds(), 1)
                                .size());
            }
        }));
        return millis / answers.get();
    }

    /** Starts each engine in turn, and times its first answers. */
    private static void cold(
            SuiteContext suiteContext, Workload work, TarnEngine tarnEngine, QuestDbEngine quest, String how)
            throws Exception {
        suiteContext.report().atMost("Start, with this data" + how, RepeatTimer.millis(tarnEngine::start), "ms", 2_000);
        List<Double> ours = firstAnswers(tarnEngine, work);
        tarnEngine.server().awaitIdle();
        List<Double> theirs = firstAnswers(quest.start(), work);
        for (int i = 0; i < ours.size(); i++) {
            suiteContext
                    .report()
                    .time(
                            chosen(work).get(i).name() + ", first after a restart" + how,
                            ours.get(i),
                            Map.of(quest.name(), theirs.get(i)),
                            MarkdownReport.NONE);
        }
    }

    private static List<Double> firstAnswers(HttpEngine engine, Workload work) throws Exception {
        List<Double> times = new ArrayList<>();
        for (BenchmarkQuery query : chosen(work)) {
            times.add(RepeatTimer.millis(() -> LoopbackHttpConnection.sendOnNewConnection(
                    engine.httpPort(), engine.request(work.data().table(), query))));
        }
        return times;
    }

    private static double duringLoad(HttpEngine engine, Workload work) throws Exception {
        String table = work.data().table();
        LoopbackHttpConnection.Request query =
                engine.request(table, chosen(work).get(0));
        List<LoopbackHttpConnection.Request> writes = engine.writes(
                work.data(), work.rows(), work.rows() + Math.min(work.rows(), 5_000_000), Dataset.BULK_ROWS, false);
        engine.millis(query, new RepeatTimer(0.5));
        AtomicBoolean loading = new AtomicBoolean(true);
        List<Double> samples = new ArrayList<>();
        RepeatTimer.runConcurrently(2, thread -> {
            try (LoopbackHttpConnection loopbackHttpConnection = new LoopbackHttpConnection(engine.httpPort())) {
                if (thread == 0) {
                    engine.send(writes, 1);
                }
                while (thread == 1 && loading.get()) {
                    samples.add(RepeatTimer.millis(() -> loopbackHttpConnection.send(query)));
                    Thread.sleep(10);
                }
            } finally {
                loading.set(false);
            }
        });
        return RepeatTimer.percentile(samples, 99);
    }
}
