package tarn.bench.suite;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tarn.bench.data.Query;
import tarn.bench.data.Workload;
import tarn.bench.data.Workloads;
import tarn.bench.engine.Http;
import tarn.bench.engine.Postgres;
import tarn.bench.engine.Tarn;
import tarn.bench.measure.Answers;
import tarn.bench.measure.Report;
import tarn.bench.measure.Timer;

/** The stores that keep ordinary tables. PostgreSQL is also loaded and asked directly. */
public final class RowStoreSuite implements Suite {
    @Override
    public void run(Run run) throws Exception {
        Workload work = Workloads.reference(run.rows() / 5);
        String table = work.data().table();
        Report report = run.report();
        report.section(String.format(Locale.ROOT, "PostgreSQL store, %,d rows", work.rows()));
        try (Postgres postgres = new Postgres(run.lab());
                Tarn tarn = Tarn.started(run.lab(), "standalone").withoutArchive()) {
            tarn.run(postgres.connectCommand());
            Run.warmUp(work, tarn);
            String like = table + "_warm";
            // The first load would otherwise pay for the server's new log files and untouched buffers.
            postgres.copyAndDrop(work, like, 2);
            double alike = postgres.copyAndDrop(work, like, 2);
            double single = postgres.copyAndDrop(work, like, 1);
            double bare = postgres.copyAndDrop(work, "", 2);
            double rate = tarn.load(work);
            report.rate("Bulk load", rate, "bare COPY: no system columns or index", bare, 0.8);
            report.rate("Bulk load", rate, "COPY into a like table", alike, Report.NONE);
            report.rate("Bulk load", rate, "the same on one connection", single, Report.NONE);
            postgres.copy(work, "bare", "", 2);
            postgres.indexTime(table);
            postgres.settle();
            // Slow queries run too few times for the code of a request to be compiled.
            try (Http http = new Http(tarn.httpPort())) {
                for (Query lookup : work.queries().stream()
                        .filter(query -> query.name().startsWith("Last"))
                        .toList()) {
                    Http.Request request = tarn.request(table, lookup);
                    Timer.samples(() -> http.send(request), run.loadSeconds(), 1);
                }
            }
            List<List<List<Object>>> answers = new ArrayList<>();
            for (Query query : work.queries()) {
                List<List<Object>> answer = postgres.answer(table, query);
                Answers.requireSame(query.name(), tarn.answer(table, query), answer);
                answers.add(answer);
                report.time(
                        query.name(),
                        tarn.millis(table, query, run.timer()),
                        Map.of(postgres.name(), postgres.millis(table, query, run.timer())),
                        query.kind().againstQuestDbAlone() ? Report.NONE : 0.9);
            }
            for (Query query : List.of(work.queries().get(1), work.queries().get(6))) {
                Answers.requireSame("What Tarn loaded", postgres.answer(table, query), postgres.answer("bare", query));
            }
            report.section(String.format(Locale.ROOT, "SQLite with layout=rows, %,d rows", work.rows()));
            tarn.run("drop dbms " + Tarn.DBMS);
            tarn.run("connect dbms " + Tarn.DBMS + " where type = sqlite and layout = rows");
            report.rate("Bulk load", tarn.load(work), "Tarn on PostgreSQL", rate, Report.NONE);
            for (Query query : work.queries()) {
                Answers.requireSame(query.name(), tarn.answer(table, query), answers.remove(0));
                report.atMost(query.name(), tarn.millis(table, query, run.timer()), "ms", Report.NONE);
            }
        }
    }
}
