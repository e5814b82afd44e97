package tarn.bench.suite;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tarn.bench.data.Query;
import tarn.bench.engine.Tarn;
import tarn.bench.engine.Terminal;
import tarn.bench.measure.Report;
import tarn.bench.measure.Timer;

/** Times the ways in which a node can give the same raw rows. */
final class WaysOut {
    /** The web console refuses a reply of over 32 MB. */
    static final long CONSOLE_ROWS = 100_000;

    private WaysOut() {}

    /** Milliseconds for each format but the plain list, and for casts. */
    static Map<String, Double> formats(Tarn tarn, String table, Query raw, Timer timer) throws Exception {
        Map<String, Double> times = new LinkedHashMap<>();
        for (String format : List.of("json", "json:output", "table")) {
            times.put("format=" + format, tarn.millis(Tarn.select("format=" + format, Tarn.sql(table, raw)), timer));
        }
        Query cast = Query.of(
                        "",
                        raw.kind(),
                        "timestamp::datetime('%d-%b-%Y %H:%M'), device::rjust(12), temperature::float(2)")
                .where(raw.where());
        times.put("three casts", tarn.millis(table, cast, timer));
        return times;
    }

    /** Both consoles beside REST, on a node that is stopped before and after. Drawing the page or screen is left out. */
    static void consoles(Run run, Tarn tarn, String table, List<Query> queries) throws Exception {
        try (Terminal terminal = tarn.startOnTerminal()) {
            for (Query query : queries) {
                // The node has only just started, and whichever came first would pay for its compiler.
                tarn.millis(table, query, run.timer());
                String sql = Tarn.sql(table, query);
                Map<String, Double> rest = Map.of("REST", tarn.millis(table, query, run.timer()));
                run.report()
                        .time(
                                query.name() + ", web console",
                                tarn.millis(Tarn.fromWebConsole(sql), run.timer()),
                                rest,
                                Report.NONE);
                run.report()
                        .time(
                                query.name() + ", terminal console",
                                run.timer().medianMillis(() -> terminal.run(Tarn.typed(sql))),
                                rest,
                                Report.NONE);
            }
        }
    }
}
