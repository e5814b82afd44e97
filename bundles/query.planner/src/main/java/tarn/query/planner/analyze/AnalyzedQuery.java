package tarn.query.planner.analyze;

import java.util.Collections;
import java.util.List;
import tarn.query.planner.analyze.scope.Relation;

/**
 * A query's rows. Its plan returns the extensions and then the fields.
 *
 * @param casts for each field, those that are left to apply to the finished rows
 */
record AnalyzedQuery(Relation relation, List<TrailingCasts.PendingCasts> casts) {
    static AnalyzedQuery withoutCasts(Relation relation) {
        return new AnalyzedQuery(
                relation, Collections.nCopies(relation.fields().size(), TrailingCasts.PendingCasts.NONE));
    }
}
