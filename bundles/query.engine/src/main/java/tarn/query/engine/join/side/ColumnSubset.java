package tarn.query.engine.join.side;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.plan.PlanNode;
import tarn.api.query.Expr;

/** Some of the columns of a side of a join. Only these are copied when its rows are. */
public final class ColumnSubset {
    private final List<Expr.Ref> columns;
    private final List<String> names;
    private final int[] positions;

    public ColumnSubset(List<Expr.Ref> all, Predicate<Expr.Ref> wanted) {
        positions = IntStream.range(0, all.size())
                .filter(i -> wanted.test(all.get(i)))
                .toArray();
        columns = Arrays.stream(positions).mapToObj(all::get).toList();
        names = JoinBlocks.namesOf(columns);
    }

    public static ColumnSubset without(PlanNode side, Set<Expr.Ref> omitted) {
        return new ColumnSubset(side.columns(), column -> !omitted.contains(column));
    }

    public List<Expr.Ref> columns() {
        return columns;
    }

    /** These columns of a block that begins with all the side's. */
    public Block of(Block block) {
        Vector[] vectors = new Vector[positions.length];
        Arrays.setAll(vectors, i -> block.vectors().get(positions[i]));
        return new Block(block.rows(), names, Arrays.asList(vectors));
    }
}
