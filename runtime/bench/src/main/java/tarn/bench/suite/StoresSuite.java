package tarn.bench.suite;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tarn.bench.data.BenchmarkQuery;
import tarn.bench.data.Workloads;
import tarn.bench.engine.PostgresEngine;
import tarn.bench.engine.ServerProcess;
import tarn.bench.engine.TarnEngine;
import tarn.bench.measure.AnswerComparison;

/** Every way in and out, on each store in turn, with the same nodes. */
public final class StoresSuite implements BenchmarkSuite {
    @Override
    public void run(SuiteContext suiteContext) throws Exception {
        String master = TarnEngine.started(suiteContext.serverGroup(), "master").address();
        Site site = new Site(
                suiteContext,
                TarnEngine.started(suiteContext.serverGroup(), "operator", "--master", master)
                        .withoutArchive(),
                TarnEngine.started(suiteContext.serverGroup(), "publisher", "--master", master),
                TarnEngine.started(suiteContext.serverGroup(), "query", "--master", master),
                suiteContext.serverGroup().mosquitto());
        Map<String, Map<String, Double>> in = new LinkedHashMap<>();
        Map<String, Map<String, Double>> out = new LinkedHashMap<>();
        try (PostgresEngine postgresEngine = new PostgresEngine(suiteContext.serverGroup())) {
            String sqlite = "connect dbms " + TarnEngine.DBMS + " where type = sqlite and layout = ";
            // A round that is not reported, so that the first store is not the one to pay for the compiler.
            site.waysIn("warm_");
            for (Map.Entry<String, String> store : List.of(
                    Map.entry("Default store", sqlite + "columns"),
                    Map.entry("layout=rows", sqlite + "rows"),
                    Map.entry("PostgreSQL", postgresEngine.connectCommand()))) {
                String prefix = "store" + in.size() + "_";
                site.operator().run("drop dbms " + TarnEngine.DBMS);
                site.operator().run(store.getValue());
                in.put(store.getKey(), site.waysIn(prefix));
                out.put(store.getKey(), site.waysOut(prefix + "put"));
            }
        }
        suiteContext
                .report()
                .sideBySide(
                        String.format(
                                Locale.ROOT, "Ways in on each store: %,d rows, no archive, in rows/s", site.rows()),
                        in);
        suiteContext.report().sideBySide("Ways out on each store: " + site.raw().name() + ", in ms", out);
    }

    private record Site(
            SuiteContext run, TarnEngine operator, TarnEngine publisher, TarnEngine queryNode, ServerProcess broker) {
        long rows() {
            return run.rows() / 20;
        }

        BenchmarkQuery raw() {
            return Workloads.raw(Math.min(rows(), OutputMeasurements.CONSOLE_ROWS));
        }

        Map<String, Double> waysIn(String prefix) throws Exception {
            IngestMeasurements ways = new IngestMeasurements(operator);
            Map<String, Double> rates = new LinkedHashMap<>();
            operator.load(Workloads.READINGS.named(prefix + "first"), rows());
            rates.put("PUT", operator.load(Workloads.READINGS.named(prefix + "put"), rows()));
            rates.put(
                    "One-row streaming, " + IngestMeasurements.STREAMS + " connections",
                    IngestMeasurements.streamed(operator, prefix + "stream", rows() / 10, run.loadSeconds() / 2));
            rates.put("Mapped POST", ways.mapped(prefix + "mapped", rows()));
            rates.put("Watch directory", ways.watched(prefix + "watched", rows()));
            rates.put("MQTT, one row a message", ways.mqtt(broker, prefix + "single", rows() / 25, 1));
            rates.put("MQTT, 1,000 rows a message", ways.mqtt(broker, prefix + "batched", rows(), 1_000));
            rates.put("Through a publisher", ways.published(publisher, prefix + "published", rows()));
            return rates;
        }

        Map<String, Double> waysOut(String table) throws Exception {
            operator.server().awaitIdle();
            AnswerComparison.requireSame(
                    "Through a query node", queryNode.answer(table, raw()), operator.answer(table, raw()));
            Map<String, Double> times = new LinkedHashMap<>();
            times.put("format=json:list", operator.millis(table, raw(), run.timer()));
            times.putAll(OutputMeasurements.formats(operator, table, raw(), run.timer()));
            times.put(
                    "web console",
                    operator.millis(TarnEngine.fromWebConsole(TarnEngine.sql(table, raw())), run.timer()));
            times.put("through a query node", queryNode.millis(table, raw(), run.timer()));
            return times;
        }
    }
}
