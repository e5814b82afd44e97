package tarn.bench.suite;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tarn.bench.data.BenchmarkQuery;
import tarn.bench.data.Workload;
import tarn.bench.engine.DuckDbEngine;
import tarn.bench.engine.HttpEngine;
import tarn.bench.engine.QuestDbEngine;
import tarn.bench.engine.ServerGroup;
import tarn.bench.engine.TarnEngine;
import tarn.bench.measure.AnswerComparison;
import tarn.bench.measure.MarkdownReport;
import tarn.bench.measure.RepeatTimer;

/**
 * What a suite works with.
 *
 * @param rows the size of the reference data; other sizes are shares of it
 */
public record SuiteContext(ServerGroup serverGroup, MarkdownReport report, long rows, RepeatTimer timer) {
    /** A larger warm-up does not make the JIT compiler do more. */
    private static final long MOST_WARM_UP_ROWS = 2_000_000;

    /** Checks that the engines agree on a workload's queries, and sets each time against the target of its kind. */
    void compare(Workload work, TarnEngine tarnEngine, QuestDbEngine quest, DuckDbEngine duck) throws Exception {
        String table = work.data().table();
        quest.frozenFor(() -> {
            duck.load(work);
            tarnEngine.server().awaitIdle();
            return duck;
        });
        for (BenchmarkQuery query : work.queries()) {
            List<List<Object>> answer = quest.answer(table, query);
            Map<String, Double> times = new LinkedHashMap<>();
            times.put(quest.name(), quest.millis(table, query, timer));
            double ours = quest.frozenFor(() -> {
                AnswerComparison.requireSame(
                        query.name() + " on " + quest.name(), tarnEngine.answer(table, query), answer);
                if (!query.kind().againstQuestDbAlone()) {
                    AnswerComparison.requireSame(
                            query.name() + " on " + duck.name(), answer, duck.answer(table, query));
                    times.put(duck.name(), duck.millis(table, query, timer));
                }
                return tarnEngine.millis(table, query, timer);
            });
            report.time(query.name(), ours, times, query.kind().target());
        }
    }

    /** How long a load in small requests may go on. */
    double loadSeconds() {
        return 10 * timer.seconds();
    }

    /** Loads the first rows into a table of their own, so that no engine is timed while its compiler warms up. */
    static void warmUp(Workload work, HttpEngine engine) throws Exception {
        engine.load(work.data().named(work.data().table() + "_warm"), warmUpRows(work));
    }

    static long warmUpRows(Workload work) {
        return Math.min(MOST_WARM_UP_ROWS, work.rows() / 5);
    }

    /** Warms a node up and times a load of it, with QuestDB frozen. */
    static double warmLoad(Workload work, TarnEngine tarnEngine, QuestDbEngine quest) throws Exception {
        return quest.frozenFor(() -> {
            warmUp(work, tarnEngine);
            return tarnEngine.load(work);
        });
    }
}
