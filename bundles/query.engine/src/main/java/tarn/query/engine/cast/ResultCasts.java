package tarn.query.engine.cast;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.CastProvider;
import tarn.api.query.QueryPlan;
import tarn.columns.time.Timestamps;
import tarn.kit.command.SpellingSuggester;

/** The casts of one result, checked before any row is read. They run left to right, and a cast of null is null. */
public final class ResultCasts {
    public static final int ROWS_PER_PAGE = 256;

    private final List<QueryPlan.ResultColumn> columns;
    private final List<List<CompiledCast>> castChains = new ArrayList<>();
    private final Set<Integer> neededColumns = new TreeSet<>();
    private final ZoneId zone;

    public ResultCasts(List<QueryPlan.ResultColumn> columns, ZoneId zone, long now, List<CastProvider> providers) {
        this.columns = columns;
        this.zone = zone;
        ValueCasts standard = new ValueCasts(zone, now, providers);
        for (QueryPlan.ResultColumn column : columns) {
            List<CompiledCast> chain = new ArrayList<>();
            for (QueryPlan.ColumnCast cast : column.casts()) {
                neededColumns.add(castChains.size());
                try {
                    chain.add(compile(cast, standard));
                } catch (CastException failure) {
                    throw castError(column, cast, failure);
                }
            }
            castChains.add(chain);
        }
    }

    /** One cast. The row holds the columns to its left as cast, and the others as they were selected. */
    private interface CompiledCast {
        @Nullable
        Object apply(Object value, @Nullable Object[] row);
    }

    private CompiledCast compile(QueryPlan.ColumnCast cast, ValueCasts standard) {
        if (cast.name().equals("function")) {
            CastFormula formula = FormulaParser.parse(cast.argument(), this::resolveColumn);
            return (value, row) -> formula.evaluate(row);
        }
        UnaryOperator<Object> conversion = standard.compile(cast.name(), cast.argument());
        return (value, row) -> conversion.apply(value);
    }

    private int resolveColumn(String written) {
        String name = written.strip().toLowerCase(Locale.ROOT);
        List<String> names = columns.stream().map(QueryPlan.ResultColumn::name).toList();
        int position = names.contains(name)
                ? names.indexOf(name)
                : columns.stream().map(QueryPlan.ResultColumn::source).toList().indexOf(name);
        if (position < 0) {
            throw new CastException("[" + written + "] is not a column of the result."
                    + SpellingSuggester.hint(name, names) + " Add it to the select list");
        }
        neededColumns.add(position);
        return position;
    }

    public boolean hasCasts() {
        return !neededColumns.isEmpty();
    }

    /** The values of the columns that have casts, by position, for rows {@code from} up to {@code to}. */
    public Map<Integer, List<@Nullable Object>> apply(Block block, int from, int to) {
        if (!hasCasts()) {
            return Map.of();
        }
        int[] positions = neededColumns.stream().mapToInt(Integer::intValue).toArray();
        Map<Integer, List<@Nullable Object>> cast = new HashMap<>();
        List<List<@Nullable Object>> results = new ArrayList<>();
        for (int c : positions) {
            List<@Nullable Object> values = new ArrayList<>(to - from);
            results.add(values);
            if (!castChains.get(c).isEmpty()) {
                cast.put(c, values);
            }
        }
        Vector[] vectors = block.vectors().toArray(new Vector[0]);
        @Nullable Object[] row = new Object[columns.size()];
        for (int r = from; r < to; r++) {
            for (int c : positions) {
                Vector vector = vectors[c];
                Object value = vector.get(r);
                row[c] = vector.type() == ColumnType.TIMESTAMP && value instanceof Long micros
                        ? Timestamps.instant(micros).atZone(zone)
                        : value;
            }
            for (int i = 0; i < positions.length; i++) {
                applyChain(positions[i], row);
                results.get(i).add(row[positions[i]]);
            }
        }
        return cast;
    }

    private void applyChain(int column, @Nullable Object[] row) {
        List<CompiledCast> chain = castChains.get(column);
        for (int i = 0; i < chain.size(); i++) {
            Object value = row[column];
            try {
                row[column] = value == null ? null : chain.get(i).apply(value, row);
            } catch (CastException failure) {
                throw castError(columns.get(column), columns.get(column).casts().get(i), failure);
            }
        }
    }

    private static TarnException castError(
            QueryPlan.ResultColumn column, QueryPlan.ColumnCast cast, CastException failure) {
        return new TarnException(
                ErrorCode.SQL_FAILURE,
                "Cannot apply ::" + cast.name() + " to '" + column.name() + "': " + failure.getMessage() + ".",
                failure);
    }
}
