package tarn.query.engine.cast;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.sql.QueryPlan.ResultColumn;
import tarn.columns.cast.Variants;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.vector.BlockOps;

/** Evaluates the trailing casts of one result over its finished rows. */
public final class ResultCasts {
    private final List<ResultColumn> columns;
    private final List<String> references;
    private final ZoneId zone;

    public ResultCasts(List<ResultColumn> columns, ZoneId zone) {
        this.columns = columns;
        this.references = IntStream.range(0, columns.size())
                .mapToObj(ResultColumn::reference)
                .toList();
        this.zone = zone;
    }

    public boolean hasCasts() {
        return columns.stream().anyMatch(column -> !column.casts().isEmpty());
    }

    /** Returns the cast values of rows {@code from} (inclusive) to {@code to} (exclusive), by column position. */
    public Map<Integer, List<@Nullable Object>> apply(Block block, int from, int to) {
        if (!hasCasts()) {
            return Map.of();
        }
        List<Vector> vectors = new ArrayList<>(BlockOps.slice(block, from, to).vectors());
        Map<Integer, List<@Nullable Object>> values = new HashMap<>();
        for (int position = 0; position < columns.size(); position++) {
            ResultColumn column = columns.get(position);
            for (Iterator<Expr> steps = column.casts().iterator(); steps.hasNext(); ) {
                Vector result = evaluate(steps.next(), new Block(to - from, references, vectors), column);
                if (steps.hasNext()) {
                    vectors.set(position, result);
                } else {
                    values.put(position, unpack(result, to - from));
                }
            }
        }
        return values;
    }

    private static Vector evaluate(Expr cast, Block rows, ResultColumn column) {
        try {
            return ExpressionEvaluator.evaluate(cast, rows);
        } catch (TarnException failure) {
            throw new TarnException(failure.code(), "Column '" + column.name() + "': " + failure.getMessage(), failure);
        }
    }

    private List<@Nullable Object> unpack(Vector vector, int rows) {
        List<@Nullable Object> values = new ArrayList<>(rows);
        for (int row = 0; row < rows; row++) {
            Object stored = vector.get(row);
            values.add(stored == null ? null : Variants.read(stored, vector.type(), zone));
        }
        return values;
    }
}
