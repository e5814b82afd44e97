package tarn.query.engine.join.side;

import java.util.ArrayList;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.vector.BlockOps;

/** Static operations on the blocks that joins read and write. */
public final class JoinBlocks {
    private JoinBlocks() {}

    public static List<String> namesOf(List<Expr.Ref> columns) {
        return columns.stream().map(Expr.Ref::name).toList();
    }

    public static Block ofNulls(List<Expr.Ref> columns, int rows) {
        return new Block(
                rows,
                namesOf(columns),
                columns.stream()
                        .map(column -> Vector.ofNulls(column.type(), rows))
                        .toList());
    }

    /** The columns of two blocks that have as many rows. */
    public static Block sideBySide(Block left, Block right) {
        List<String> names = new ArrayList<>(left.names());
        names.addAll(right.names());
        List<Vector> vectors = new ArrayList<>(left.vectors());
        vectors.addAll(right.vectors());
        return new Block(left.rows(), names, vectors);
    }

    public static Block withColumn(Block block, Expr.Ref column, Vector values) {
        return sideBySide(block, new Block(block.rows(), List.of(column.name()), List.of(values)));
    }

    /** As {@link BlockOps#take}, but the first rows in their order are not copied. */
    public static Block take(Block block, int[] rows, int count) {
        return isIdentity(rows, count) ? BlockOps.slice(block, 0, count) : BlockOps.take(block, rows, count);
    }

    /** Whether the first {@code count} numbers are 0, 1, 2 and so on. */
    public static boolean isIdentity(int[] numbers, int count) {
        for (int i = 0; i < count; i++) {
            if (numbers[i] != i) {
                return false;
            }
        }
        return true;
    }

    /** The left rows whose match is not -1. Their matches are moved to the front of the array. */
    public static Block dropUnmatched(Block left, int[] matches) {
        int anyMissing = 0;
        for (int match : matches) {
            anyMissing |= match;
        }
        if (anyMissing >= 0) {
            return left;
        }
        int[] kept = new int[matches.length];
        int count = 0;
        for (int row = 0; row < matches.length; row++) {
            int match = matches[row];
            kept[count] = row;
            matches[count] = match;
            count += ~match >>> 31;
        }
        return take(left, kept, count);
    }

    public static List<Vector> evaluate(List<Expr> values, Block block) {
        return values.isEmpty()
                ? List.of()
                : ExpressionEvaluator.project(values, block).vectors();
    }
}
