package tarn.query.planner;

import java.util.Optional;
import java.util.function.UnaryOperator;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.node.Launch;
import tarn.api.sql.PlannedStatement;
import tarn.api.sql.PlanningContext;
import tarn.api.sql.QueryAdjustments;
import tarn.api.sql.QueryPlan;
import tarn.api.sql.QueryPlanner;
import tarn.api.sql.TemplateVariables;
import tarn.kit.concurrent.BoundedCache;
import tarn.query.planner.adjust.QueryAdjuster;
import tarn.query.planner.analyze.StatementAnalyzer;
import tarn.query.planner.lex.SqlTemplate;
import tarn.query.planner.parse.SqlParser;

/** Turns SQL into a plan with {@link SqlParser} and {@link StatementAnalyzer}, and caches short statements. */
@Component(immediate = true, service = QueryPlanner.class)
public final class SqlPlanner implements QueryPlanner {
    private static final int CACHE_SIZE = 128;
    private static final int MAX_CACHED_LENGTH = 1_000;

    private final BoundedCache<String, CachedStatement> statementCache = new BoundedCache<>(CACHE_SIZE);
    private final int nestingLimit;

    @Activate
    public SqlPlanner(@Reference Launch launch) {
        nestingLimit = launch.limits().nesting();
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

    @Override
    public PlannedStatement plan(String sql, QueryAdjustments adjustments, PlanningContext context) {
        SqlParser parser = new SqlParser(context::variable, nestingLimit);
        return new StatementAnalyzer(context, parser)
                .analyze(QueryAdjuster.adjust(parser.parse(sql), adjustments, context.dbms(), parser));
    }

    @Override
    public QueryPlan planRows(String sql, PlanningContext context) {
        SqlParser parser = new SqlParser(context::variable, nestingLimit);
        return new StatementAnalyzer(context, parser).planRows(parser.parse(sql));
    }

    @Override
    public Optional<String> firstTable(String sql, UnaryOperator<String> variables) {
        return QueryAdjuster.firstTable(new SqlParser(variables, nestingLimit).parse(sql));
    }

    @Override
    public String fillTemplate(String sql, TemplateVariables variables) {
        return SqlTemplate.fill(sql, variables);
    }
}
