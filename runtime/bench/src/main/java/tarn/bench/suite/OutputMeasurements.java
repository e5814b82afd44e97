package tarn.bench.suite;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tarn.bench.data.BenchmarkQuery;
import tarn.bench.engine.NodeTerminal;
import tarn.bench.engine.TarnEngine;
import tarn.bench.measure.MarkdownReport;
import tarn.bench.measure.RepeatTimer;

/** Times the ways in which a node can give the same raw rows. */
final class OutputMeasurements {
    /** The web console refuses a reply of over 32 MB. */
    static final long CONSOLE_ROWS = 100_000;

    private OutputMeasurements() {}

    /** Milliseconds for each format but the plain list, and for casts. */
    static Map<String, Double> formats(TarnEngine tarnEngine, String table, BenchmarkQuery raw, RepeatTimer timer)
            throws Exception {
        Map<String, Double> times = new LinkedHashMap<>();
        for (String format : List.of("json", "json:output", "table")) {
            times.put(
                    "format=" + format,
                    tarnEngine.millis(TarnEngine.select("format=" + format, TarnEngine.sql(table, raw)), timer));
        }
        BenchmarkQuery cast = BenchmarkQuery.of(
                        "",
                        raw.kind(),
                        "timestamp::datetime('%d-%b-%Y %H:%M'), device::rjust(12), temperature::float(2)")
                .where(raw.where());
        times.put("three casts", tarnEngine.millis(table, cast, timer));
        return times;
    }

    /**
     * Both consoles beside REST, on a node that is stopped before and after. Drawing the page or screen is left out.
     */
    static void consoles(SuiteContext suiteContext, TarnEngine tarnEngine, String table, List<BenchmarkQuery> queries)
            throws Exception {
        try (NodeTerminal terminal = tarnEngine.startOnTerminal()) {
            for (BenchmarkQuery query : queries) {
                // The node has only just started, and whichever came first would pay for its compiler.
                tarnEngine.millis(table, query, suiteContext.timer());
                String sql = TarnEngine.sql(table, query);
                Map<String, Double> rest = Map.of("REST", tarnEngine.millis(table, query, suiteContext.timer()));
                suiteContext
                        .report()
                        .time(
                                query.name() + ", web console",
                                tarnEngine.millis(TarnEngine.fromWebConsole(sql), suiteContext.timer()),
                                rest,
                                MarkdownReport.NONE);
                suiteContext
                        .report()
                        .time(
                                query.name() + ", terminal console",
                                suiteContext.timer().medianMillis(() -> terminal.run(TarnEngine.typed(sql))),
                                rest,
                                MarkdownReport.NONE);
            }
        }
    }
}
