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
import tarn.api.query.Plan;
import tarn.columns.time.Timestamps;
import tarn.kit.Suggestions;

/** The casts of one result, checked before any row is read. They run left to right, and a cast of null is null. */
public final class Casts {
    public static final int ROWS_AT_ONCE = 256;

    private final List<Plan.ResultColumn> columns;
    private final List<List<Step>> steps = new ArrayList<>();
    private final Set<Integer> needed = new TreeSet<>();
    private final ZoneId zone;

    public Casts(List<Plan.ResultColumn> columns, ZoneId zone, long now, List<CastProvider> providers) {
        this.columns = columns;
        this.zone = zone;
        StandardCasts standard = new StandardCasts(zone, now, providers);
        for (Plan.ResultColumn column : columns) {
            List<Step> chain = new ArrayList<>();
            for (Plan.Cast cast : column.casts()) {
                needed.add(steps.size());
                try {
                    chain.add(step(cast, standard));
                } catch (CastFailure failure) {
                    throw refusal(column, cast, failure);
                }
            }
            steps.add(chain);
        }
    }

    /** One cast. The row holds the columns to its left as cast, and the others as they were selected. */
    private interface Step {
        @Nullable
        Object apply(Object value, @Nullable Object[] row);
    }

    private Step step(Plan.Cast cast, StandardCasts standard) {
        if (cast.name().equals("function")) {
            Formula formula = FormulaParser.parse(cast.argument(), this::position);
            return (value, row) -> formula.of(row);
        }
        UnaryOperator<Object> change = standard.of(cast.name(), cast.argument());
        return (value, row) -> change.apply(value);
    }

    private int position(String typed) {
        String name = typed.strip().toLowerCase(Locale.ROOT);
        List<String> names = columns.stream().map(Plan.ResultColumn::name).toList();
        int position = names.contains(name)
                ? names.indexOf(name)
                : columns.stream().map(Plan.ResultColumn::source).toList().indexOf(name);
        if (position < 0) {
            throw new CastFailure("[" + typed + "] is not a column of the result." + Suggestions.hint(name, names)
                    + " Add it to the select list");
        }
        needed.add(position);
        return position;
    }

    public boolean any() {
        return !needed.isEmpty();
    }

    /** The values of the columns that have casts, by position, for rows {@code from} up to {@code to}. */
    public Map<Integer, List<@Nullable Object>> apply(Block block, int from, int to) {
        if (!any()) {
            return Map.of();
        }
        int[] positions = needed.stream().mapToInt(Integer::intValue).toArray();
        Map<Integer, List<@Nullable Object>> cast = new HashMap<>();
        List<List<@Nullable Object>> results = new ArrayList<>();
        for (int c : positions) {
            List<@Nullable Object> values = new ArrayList<>(to - from);
            results.add(values);
            if (!steps.get(c).isEmpty()) {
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
                run(positions[i], row);
                results.get(i).add(row[positions[i]]);
            }
        }
        return cast;
    }

    private void run(int column, @Nullable Object[] row) {
        List<Step> chain = steps.get(column);
        for (int i = 0; i < chain.size(); i++) {
            Object value = row[column];
            try {
                row[column] = value == null ? null : chain.get(i).apply(value, row);
            } catch (CastFailure failure) {
                throw refusal(columns.get(column), columns.get(column).casts().get(i), failure);
            }
        }
    }

    private static TarnException refusal(Plan.ResultColumn column, Plan.Cast cast, CastFailure failure) {
        return new TarnException(
                ErrorCode.SQL_FAILURE,
                "Cannot apply ::" + cast.name() + " to '" + column.name() + "': " + failure.getMessage() + ".",
                failure);
    }
}
