package tarn.bench.suite;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tarn.bench.data.BenchmarkQuery;
import tarn.bench.data.Workload;
import tarn.bench.data.Workloads;
import tarn.bench.engine.LoopbackHttpConnection;
import tarn.bench.engine.PostgresEngine;
import tarn.bench.engine.TarnEngine;
import tarn.bench.measure.AnswerComparison;
import tarn.bench.measure.MarkdownReport;
import tarn.bench.measure.RepeatTimer;

/** The stores that keep ordinary tables. PostgreSQL is also loaded and asked directly. */
public final class RowStoreSuite implements BenchmarkSuite {
    @Override
    public void run(SuiteContext suiteContext) throws Exception {
        Workload work = Workloads.reference(suiteContext.rows() / 5);
        String table = work.data().table();
        MarkdownReport report = suiteContext.report();
        report.section(String.format(Locale.ROOT, "PostgreSQL store, %,d rows", work.rows()));
        try (PostgresEngine postgresEngine = new PostgresEngine(suiteContext.serverGroup());
                TarnEngine tarnEngine = TarnEngine.started(suiteContext.serverGroup(), "standalone")
                        .withoutArchive()) {
            tarnEngine.run(postgresEngine.connectCommand());
            SuiteContext.warmUp(work, tarnEngine);
            String like = table + "_warm";
            // The first load would otherwise pay for the server's new log files and untouched buffers.
            postgresEngine.copyAndDrop(work, like, 2);
            double alike = postgresEngine.copyAndDrop(work, like, 2);
            double single = postgresEngine.copyAndDrop(work, like, 1);
            double bare = postgresEngine.copyAndDrop(work, "", 2);
            double rate = tarnEngine.load(work);
            report.rate("Bulk load", rate, "bare COPY: no system columns or index", bare, 0.8);
            report.rate("Bulk load", rate, "COPY into a like table", alike, MarkdownReport.NONE);
            report.rate("Bulk load", rate, "the same on one connection", single, MarkdownReport.NONE);
            postgresEngine.copy(work, "bare", "", 2);
            postgresEngine.indexTime(table);
            postgresEngine.awaitIdle();
            // Slow queries run too few times for the code of a request to be compiled.
            try (LoopbackHttpConnection loopbackHttpConnection = new LoopbackHttpConnection(tarnEngine.httpPort())) {
                for (BenchmarkQuery lookup : work.queries().stream()
                        .filter(query -> query.name().startsWith("Last"))
                        .toList()) {
                    LoopbackHttpConnection.Request request = tarnEngine.request(table, lookup);
                    RepeatTimer.samples(() -> loopbackHttpConnection.send(request), suiteContext.loadSeconds(), 1);
                }
            }
            List<List<List<Object>>> answers = new ArrayList<>();
            for (BenchmarkQuery query : work.queries()) {
                List<List<Object>> answer = postgresEngine.answer(table, query);
                AnswerComparison.requireSame(query.name(), tarnEngine.answer(table, query), answer);
                answers.add(answer);
                report.time(
                        query.name(),
                        tarnEngine.millis(table, query, suiteContext.timer()),
                        Map.of(postgresEngine.name(), postgresEngine.millis(table, query, suiteContext.timer())),
                        query.kind().againstQuestDbAlone() ? MarkdownReport.NONE : 0.9);
            }
            for (BenchmarkQuery query :
                    List.of(work.queries().get(1), work.queries().get(6))) {
                AnswerComparison.requireSame(
                        "What Tarn loaded", postgresEngine.answer(table, query), postgresEngine.answer("bare", query));
            }
            report.section(String.format(Locale.ROOT, "SQLite with layout=rows, %,d rows", work.rows()));
            tarnEngine.run("drop dbms " + TarnEngine.DBMS);
            tarnEngine.run("connect dbms " + TarnEngine.DBMS + " where type = sqlite and layout = rows");
            report.rate("Bulk load", tarnEngine.load(work), "Tarn on PostgreSQL", rate, MarkdownReport.NONE);
            for (BenchmarkQuery query : work.queries()) {
                AnswerComparison.requireSame(query.name(), tarnEngine.answer(table, query), answers.remove(0));
                report.atMost(
                        query.name(), tarnEngine.millis(table, query, suiteContext.timer()), "ms", MarkdownReport.NONE);
            }
        }
    }
}
