package tarn.query.engine.join;

import java.util.List;
import java.util.function.Supplier;
import tarn.query.engine.join.filter.RuntimeFilter;
import tarn.query.engine.join.side.RowSource;

/** The left side of a join, which may read fewer rows once the right side is known. */
@FunctionalInterface
public interface ProbeSide {
    /** @param filters gives conditions that every row with a match meets; rows that fail one may be left out */
    RowSource rows(Supplier<List<RuntimeFilter>> filters);

    static ProbeSide of(RowSource rows) {
        return filters -> rows;
    }
}
