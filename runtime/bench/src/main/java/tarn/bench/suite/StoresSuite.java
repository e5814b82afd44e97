package tarn.bench.suite;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tarn.bench.data.Query;
import tarn.bench.data.Workloads;
import tarn.bench.engine.Postgres;
import tarn.bench.engine.Server;
import tarn.bench.engine.Tarn;
import tarn.bench.measure.Answers;

/** Every way in and out, on each store in turn, with the same nodes. */
public final class StoresSuite implements Suite {
    @Override
    public void run(Run run) throws Exception {
        String master = Tarn.started(run.lab(), "master").address();
        Site site = new Site(
                run,
                Tarn.started(run.lab(), "operator", "--master", master).withoutArchive(),
                Tarn.started(run.lab(), "publisher", "--master", master),
                Tarn.started(run.lab(), "query", "--master", master),
                run.lab().mosquitto());
        Map<String, Map<String, Double>> in = new LinkedHashMap<>();
        Map<String, Map<String, Double>> out = new LinkedHashMap<>();
        try (Postgres postgres = new Postgres(run.lab())) {
            String sqlite = "connect dbms " + Tarn.DBMS + " where type = sqlite and layout = ";
            // A round that is not reported, so that the first store is not the one to pay for the compiler.
            site.waysIn("warm_");
            for (Map.Entry<String, String> store : List.of(
                    Map.entry("Default store", sqlite + "columns"),
                    Map.entry("layout=rows", sqlite + "rows"),
                    Map.entry("PostgreSQL", postgres.connectCommand()))) {
                String prefix = "store" + in.size() + "_";
                site.operator().run("drop dbms " + Tarn.DBMS);
                site.operator().run(store.getValue());
                in.put(store.getKey(), site.waysIn(prefix));
                out.put(store.getKey(), site.waysOut(prefix + "put"));
            }
        }
        run.report()
                .sideBySide(
                        String.format(
                                Locale.ROOT, "Ways in on each store: %,d rows, no archive, in rows/s", site.rows()),
                        in);
        run.report().sideBySide("Ways out on each store: " + site.raw().name() + ", in ms", out);
    }

    private record Site(Run run, Tarn operator, Tarn publisher, Tarn queryNode, Server broker) {
        long rows() {
            return run.rows() / 20;
        }

        Query raw() {
            return Workloads.raw(Math.min(rows(), WaysOut.CONSOLE_ROWS));
        }

        Map<String, Double> waysIn(String prefix) throws Exception {
            WaysIn ways = new WaysIn(operator);
            Map<String, Double> rates = new LinkedHashMap<>();
            operator.load(Workloads.READINGS.named(prefix + "first"), rows());
            rates.put("PUT", operator.load(Workloads.READINGS.named(prefix + "put"), rows()));
            rates.put(
                    "One-row streaming, " + WaysIn.STREAMS + " connections",
                    WaysIn.streamed(operator, prefix + "stream", rows() / 10, run.loadSeconds() / 2));
            rates.put("Mapped POST", ways.mapped(prefix + "mapped", rows()));
            rates.put("Watch directory", ways.watched(prefix + "watched", rows()));
            rates.put("MQTT, one row a message", ways.mqtt(broker, prefix + "single", rows() / 25, 1));
            rates.put("MQTT, 1,000 rows a message", ways.mqtt(broker, prefix + "batched", rows(), 1_000));
            rates.put("Through a publisher", ways.published(publisher, prefix + "published", rows()));
            return rates;
        }

        Map<String, Double> waysOut(String table) throws Exception {
            operator.server().awaitIdle();
            Answers.requireSame("Through a query node", queryNode.answer(table, raw()), operator.answer(table, raw()));
            Map<String, Double> times = new LinkedHashMap<>();
            times.put("format=json:list", operator.millis(table, raw(), run.timer()));
            times.putAll(WaysOut.formats(operator, table, raw(), run.timer()));
            times.put("web console", operator.millis(Tarn.fromWebConsole(Tarn.sql(table, raw())), run.timer()));
            times.put("through a query node", queryNode.millis(table, raw(), run.timer()));
            return times;
        }
    }
}
