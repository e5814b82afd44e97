package tarn.bench.suite;

import java.util.List;
import java.util.Locale;
import tarn.bench.data.Workload;
import tarn.bench.data.Workloads;
import tarn.bench.engine.DuckDbEngine;
import tarn.bench.engine.QuestDbEngine;
import tarn.bench.engine.TarnEngine;

/** Data that is unlike the reference, so that tuning cannot fit one set. */
public final class ShapesSuite implements BenchmarkSuite {
    @Override
    public void run(SuiteContext suiteContext) throws Exception {
        long rows = suiteContext.rows();
        for (Workload work : List.of(
                Workloads.hosts(rows * 2 / 5),
                Workloads.sparse(rows / 10),
                Workloads.manyTags(rows / 2),
                Workloads.untidy(rows / 2))) {
            suiteContext.report().section(String.format(Locale.ROOT, "%s, %,d rows", work.title(), work.rows()));
            try (QuestDbEngine quest = new QuestDbEngine(suiteContext.serverGroup()).start();
                    DuckDbEngine duck = new DuckDbEngine(suiteContext.serverGroup());
                    TarnEngine tarnEngine = TarnEngine.started(suiteContext.serverGroup(), "standalone")
                            .withoutArchive()) {
                SuiteContext.warmUp(work, quest);
                double questRate = quest.load(work);
                suiteContext
                        .report()
                        .rate(
                                "Bulk load, no archive",
                                SuiteContext.warmLoad(work, tarnEngine, quest),
                                quest.name(),
                                questRate,
                                2);

                suiteContext.compare(work, tarnEngine, quest, duck);
            }
        }
    }
}
