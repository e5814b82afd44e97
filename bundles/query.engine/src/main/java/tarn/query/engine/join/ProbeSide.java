package tarn.query.engine.join;

import java.util.List;
import java.util.function.Supplier;
import tarn.query.engine.join.filter.RuntimeFilter;
import tarn.query.engine.join.side.RowSource;

/** The left side of a join, which may read fewer rows once the right side is known. */
@FunctionalInterface
public interface ProbeSide {
    /** The rows, perhaps without those that fail a filter. Every row with a match meets all the filters. */
    RowSource rows(Supplier<List<RuntimeFilter>> filters);

    static ProbeSide of(RowSource rows) {
        return filters -> rows;
    }
}
