package tarn.query.planner;

import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.node.Launch;
import tarn.api.sql.PlannedStatement;
import tarn.api.sql.PlanningContext;
import tarn.api.sql.QueryPlanner;
import tarn.kit.concurrent.BoundedCache;
import tarn.query.planner.parse.SqlParser;

/** Turns SQL into a plan with {@link SqlParser} and {@link StatementAnalyzer}, and caches short statements. */
@Component(immediate = true, service = QueryPlanner.class)
public final class SqlPlanner implements QueryPlanner {
    /** Long enough for the node to have started. */
    private static final long WARM_UP_DELAY_MILLIS = 1_000;

    private static final int CACHE_SIZE = 128;
    private static final int MAX_CACHED_LENGTH = 1_000;

    private final BoundedCache<String, CachedStatement> statementCache = new BoundedCache<>(CACHE_SIZE);
    private final int nestingLimit;
    private final Thread warmUpThread = new Thread(this::warmUp, "tarn-sql-warm-up");

    @Activate
    public SqlPlanner(@Reference Launch launch) {
        nestingLimit = launch.limits().nesting();
        warmUpThread.setDaemon(true);
        warmUpThread.start();
    }

    @Override
    public PlannedStatement plan(String sql, PlanningContext context) {
        CachedStatement statement = statementCache.get(sql);
        Optional<PlannedStatement> cached = statement == null ? Optional.empty() : statement.reusablePlan(context);
        if (cached.isPresent()) {
            return cached.get();
        }
        RecordingContext recording = new RecordingContext(context);
        SqlParser parser = new SqlParser(recording::variable, nestingLimit);
        if (statement == null) {
            statement = new CachedStatement(parser.parse(sql));
            if (!recording.usedVolatileInput() && sql.length() <= MAX_CACHED_LENGTH) {
                statementCache.put(sql, statement);
            }
        }
        return statement.plan(recording, parser);
    }

    /**
     * Loads the planner's classes in the background. That takes as long as hundreds of queries, and would delay the
     * first one.
     */
    private void warmUp() {
        try {
            Thread.sleep(WARM_UP_DELAY_MILLIS);
            new PlannerWarmUp().run();
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    @Deactivate
    void deactivate() throws InterruptedException {
        warmUpThread.interrupt();
        warmUpThread.join();
    }
}
