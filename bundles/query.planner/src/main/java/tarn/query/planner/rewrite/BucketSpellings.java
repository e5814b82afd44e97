package tarn.query.planner.rewrite;

import java.util.function.UnaryOperator;
import tarn.api.query.Expr;

/** Finds the time buckets in group keys, since stores keep summaries by bucket. */
public final class BucketSpellings {
    private BucketSpellings() {}

    /** Puts the parts of a key that sites should group by through a function. The rest is computed from those. */
    public static Expr splitAtBuckets(Expr key, UnaryOperator<Expr> atSites) {
        return atSites.apply(key);
    }

    public static Expr recognise(Expr expr) {
        return expr;
    }
}
