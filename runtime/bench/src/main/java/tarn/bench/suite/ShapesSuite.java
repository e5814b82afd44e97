package tarn.bench.suite;

import java.util.List;
import java.util.Locale;
import tarn.bench.data.Workload;
import tarn.bench.data.Workloads;
import tarn.bench.engine.DuckDb;
import tarn.bench.engine.QuestDb;
import tarn.bench.engine.Tarn;

/** Data that is unlike the reference, so that tuning cannot fit one set. */
public final class ShapesSuite implements Suite {
    @Override
    public void run(Run run) throws Exception {
        long rows = run.rows();
        for (Workload work : List.of(
                Workloads.hosts(rows * 2 / 5),
                Workloads.sparse(rows / 10),
                Workloads.manyTags(rows / 2),
                Workloads.untidy(rows / 2))) {
            run.report().section(String.format(Locale.ROOT, "%s, %,d rows", work.title(), work.rows()));
            try (QuestDb quest = new QuestDb(run.lab()).start();
                    DuckDb duck = new DuckDb(run.lab());
                    Tarn tarn = Tarn.started(run.lab(), "standalone").withoutArchive()) {
                Run.warmUp(work, quest);
                double questRate = quest.load(work);
                run.report().rate("Bulk load, no archive", Run.warmLoad(work, tarn, quest), quest.name(), questRate, 2);

                run.compare(work, tarn, quest, duck);
            }
        }
    }
}
