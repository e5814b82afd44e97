package tarn.query.planner;

import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.node.Launch;
import tarn.api.query.Plan;
import tarn.api.query.Planner;
import tarn.kit.Memo;

/** Plans statements: the pre-pass and JSQLParser read the text, and {@link Planning} gives it meaning. */
@Component(immediate = true, service = Planner.class)
public final class SqlPlanner implements Planner {
    /** Long enough for the node to have started. */
    private static final long WARM_UP_DELAY_MILLIS = 1_000;

    private static final int MOST_KEPT = 128;
    private static final int LONGEST_KEPT = 1_000;

    private final Grammar grammar = new Grammar();
    private final Memo<String, Statement> statements = new Memo<>(MOST_KEPT);
    private final int nestingLimit;
    private final Thread warmUp = new Thread(this::warmUp, "tarn-sql-warm-up");

    @Activate
    public SqlPlanner(@Reference Launch launch) {
        nestingLimit = launch.limits().nesting();
        warmUp.setDaemon(true);
        warmUp.start();
    }

    @Override
    public Plan plan(String sql, Context context) {
        WatchedContext watched = new WatchedContext(context);
        Statement statement = statements.recall(sql);
        if (statement == null) {
            statement = new Statement(new PrePass(sql, grammar, watched::variable, nestingLimit).query());
            if (!watched.momentary() && sql.length() <= LONGEST_KEPT) {
                statements.remember(sql, statement);
            }
        }
        return statement.plan(watched);
    }

    /** Loading the parser takes as long as hundreds of queries, which the first caller should not pay. */
    private void warmUp() {
        try {
            Thread.sleep(WARM_UP_DELAY_MILLIS);
            new PrePass("select a, b + 1 from t where a > 1 group by a order by a limit 1", grammar, name -> name, 1)
                    .query();
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    @Deactivate
    void deactivate() throws InterruptedException {
        warmUp.interrupt();
        warmUp.join();
    }
}
