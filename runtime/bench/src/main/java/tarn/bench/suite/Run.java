package tarn.bench.suite;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tarn.bench.data.Query;
import tarn.bench.data.Workload;
import tarn.bench.engine.DuckDb;
import tarn.bench.engine.Engine;
import tarn.bench.engine.HttpEngine;
import tarn.bench.engine.Lab;
import tarn.bench.engine.QuestDb;
import tarn.bench.engine.Tarn;
import tarn.bench.measure.Answers;
import tarn.bench.measure.Report;
import tarn.bench.measure.Timer;

/**
 * What a suite works with.
 *
 * @param rows the size of the reference data; other sizes are shares of it
 */
public record Run(Lab lab, Report report, long rows, Timer timer) {
    /** Checks that the peers agree with Tarn on a query, and reports the times. */
    void compare(String table, Query query, Engine tarn, List<? extends Engine> peers, double target) throws Exception {
        List<List<Object>> answer = tarn.answer(table, query);
        Map<String, Double> times = new LinkedHashMap<>();
        for (Engine peer : peers) {
            Answers.requireSame(query.name() + " on " + peer.name(), answer, peer.answer(table, query));
            times.put(peer.name(), millis(peer, table, query, peers));
        }
        report.time(query.name(), millis(tarn, table, query, peers), times, target);
    }

    private double millis(Engine engine, String table, Query query, List<? extends Engine> peers) throws Exception {
        for (Engine peer : peers) {
            if (peer instanceof QuestDb quest && !peer.equals(engine)) {
                return quest.frozenFor(() -> engine.millis(table, query, timer));
            }
        }
        return engine.millis(table, query, timer);
    }

    /** Runs a workload's queries, each against the peers and the target of its kind. */
    void compare(Workload work, Tarn tarn, QuestDb quest, DuckDb duck) throws Exception {
        for (Query query : work.queries()) {
            List<Engine> peers = query.kind().againstQuestDbAlone() ? List.of(quest) : List.of(quest, duck);
            compare(work.data().table(), query, tarn, peers, query.kind().target());
        }
    }

    /** Loads the first rows into a table of their own, so that no engine is timed while its compiler warms up. */
    static void warmUp(Workload work, HttpEngine... engines) throws Exception {
        for (HttpEngine engine : engines) {
            engine.load(
                    work.data().named(work.data().table() + "_warm"), work.rows() / 5, work.rowsPerRequest(), 2, false);
        }
    }
}
