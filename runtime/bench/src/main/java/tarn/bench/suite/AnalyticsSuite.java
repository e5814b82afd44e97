package tarn.bench.suite;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tarn.bench.data.AnalyticQuery;
import tarn.bench.data.AnalyticWorkloads;
import tarn.bench.data.Workload;
import tarn.bench.engine.DuckDbEngine;
import tarn.bench.engine.LoopbackHttpConnection;
import tarn.bench.engine.QuestDbEngine;
import tarn.bench.engine.TarnEngine;
import tarn.bench.measure.AnswerComparison;
import tarn.bench.measure.RepeatTimer;

/** Joins, windows, gap fill, percentiles, held values and latest rows, beside QuestDB and DuckDB. */
public final class AnalyticsSuite implements BenchmarkSuite {
    private static final double TARGET = 2;

    @Override
    public void run(SuiteContext suiteContext) throws Exception {
        suiteContext
                .report()
                .section(String.format(Locale.ROOT, "Joins, windows and held values, %,d rows", suiteContext.rows()));
        try (QuestDbEngine quest = new QuestDbEngine(suiteContext.serverGroup()).start();
                DuckDbEngine duck = new DuckDbEngine(suiteContext.serverGroup());
                TarnEngine tarnEngine = TarnEngine.started(suiteContext.serverGroup(), "standalone")
                        .withoutArchive()) {
            for (Workload table : AnalyticWorkloads.tables(suiteContext.rows())) {
                quest.load(table);
                quest.frozenFor(() -> {
                    duck.load(table);
                    return tarnEngine.load(table);
                });
            }
            for (AnalyticQuery query : AnalyticWorkloads.queries(suiteContext.rows())) {
                compare(query, suiteContext, tarnEngine, quest, duck);
            }
        }
    }

    private static void compare(
            AnalyticQuery query,
            SuiteContext suiteContext,
            TarnEngine tarnEngine,
            QuestDbEngine quest,
            DuckDbEngine duck)
            throws Exception {
        RepeatTimer timer = suiteContext.timer();
        List<List<Object>> answer = quest.frozenFor(() -> duck.answer(query.duckDb()));
        Map<String, Double> times = new LinkedHashMap<>();
        if (!query.questDb().isEmpty()) {
            LoopbackHttpConnection.Request request = QuestDbEngine.exec(query.questDb());
            AnswerComparison.requireSame(query.name() + " on " + quest.name(), quest.answer(request), answer);
            times.put(quest.name(), quest.millis(request, timer));
        }
        double ours = quest.frozenFor(() -> {
            times.put(duck.name(), duck.millis(query.duckDb(), timer));
            LoopbackHttpConnection.Request request =
                    TarnEngine.select(TarnEngine.JSON + " and timezone=utc", query.tarn());
            AnswerComparison.requireSame(query.name(), tarnEngine.answer(request), answer);
            return tarnEngine.millis(request, timer);
        });
        suiteContext.report().time(query.name(), ours, times, TARGET);
    }
}
