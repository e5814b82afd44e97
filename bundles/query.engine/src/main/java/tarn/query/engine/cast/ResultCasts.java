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
import tarn.api.sql.QueryPlan.ColumnCast;
import tarn.api.sql.QueryPlan.ResultColumn;
import tarn.columns.time.Timestamps;
import tarn.kit.command.SpellingSuggester;

/**
 * Applies the casts of one result. They are compiled before any row is read and run left to right. A cast of null is
 * null.
 */
public final class ResultCasts {
    public static final int ROWS_PER_PAGE = 256;

    private final List<ResultColumn> columns;
    private final List<List<CompiledCast>> castChains = new ArrayList<>();
    private final Set<Integer> neededColumns = new TreeSet<>();
    private final ZoneId zone;

    public ResultCasts(List<ResultColumn> columns, ZoneId zone, long now, List<CastProvider> providers) {
        this.columns = columns;
        this.zone = zone;
        ValueCasts valueCasts = new ValueCasts(zone, now, providers);
        for (ResultColumn column : columns) {
            List<CompiledCast> chain = new ArrayList<>();
            for (ColumnCast cast : column.casts()) {
                neededColumns.add(castChains.size());
                try {
                    chain.add(compile(cast, valueCasts));
                } catch (CastException failure) {
                    throw castError(column, cast, failure);
                }
            }
            castChains.add(chain);
        }
    }

    /** One cast. In {@code row}, the columns to its left have been cast already and the others have not. */
    private interface CompiledCast {
        @Nullable
        Object apply(Object value, @Nullable Object[] row);
    }

    private CompiledCast compile(ColumnCast cast, ValueCasts valueCasts) {
        if (cast.name().equals("function")) {
            CastFormula formula = FormulaParser.parse(cast.argument(), this::resolveColumn);
            return (value, row) -> formula.evaluate(row);
        }
        UnaryOperator<Object> conversion = valueCasts.compile(cast.name(), cast.argument());
        return (value, row) -> conversion.apply(value);
    }

    private int resolveColumn(String written) {
        String name = written.strip().toLowerCase(Locale.ROOT);
        List<String> names = columns.stream().map(ResultColumn::name).toList();
        int position = names.contains(name)
                ? names.indexOf(name)
                : columns.stream().map(ResultColumn::source).toList().indexOf(name);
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

    /** Returns the cast values of rows {@code from} (inclusive) to {@code to} (exclusive), by column position. */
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

    private static TarnException castError(ResultColumn column, ColumnCast cast, CastException failure) {
        return new TarnException(
                ErrorCode.SQL_FAILURE,
                "Cannot apply ::" + cast.name() + " to '" + column.name() + "': " + failure.getMessage() + ".",
                failure);
    }
}
