package tarn.bench.data;

/**
 * One question in each engine's own best SQL. Where it yields a row for each reading, an aggregate sums those up, so
 * that printing is not what is timed.
 *
 * @param questDb empty if QuestDB has no way to ask it
 */
public record AnalyticQuery(String name, String tarn, String duckDb, String questDb) {
    static AnalyticQuery of(String name, String sql) {
        return new AnalyticQuery(name, sql, sql, sql);
    }

    AnalyticQuery inQuestDb(String sql) {
        return new AnalyticQuery(name, tarn, duckDb, sql);
    }
}
