package tarn.query.planner.analyze.bind;

import tarn.query.planner.syntax.SqlErrors;

/**
 * The place of an expression, and what is allowed there.
 *
 * @param name as errors call it
 * @param aliases whether the expression may use the select list's aliases
 */
public record Clause(String name, Stage stage, boolean aliases) {
    public static final Clause WHERE = new Clause("WHERE", Stage.ROWS, true);
    public static final Clause GROUP_BY = new Clause("GROUP BY", Stage.KEYS, true);
    public static final Clause HAVING = new Clause("HAVING", Stage.FILLED, true);
    public static final Clause SELECT_LIST = new Clause("the select list", Stage.WINDOWS, false);
    public static final Clause ORDER_BY = new Clause("ORDER BY", Stage.WINDOWS, true);
    static final Clause IN_AGGREGATE = overRows("another aggregate");

    /** The steps of a SELECT, in order. An expression may use what its own step and the earlier ones compute. */
    public enum Stage {
        ROWS,
        KEYS,
        GROUPS,
        FILLED,
        WINDOWS
    }

    /** A place that sees only the rows of FROM. */
    public static Clause overRows(String name) {
        return new Clause(name, Stage.ROWS, false);
    }

    public Clause withoutAliases() {
        return new Clause(name, stage, false);
    }

    boolean reaches(Stage needed) {
        return stage.compareTo(needed) >= 0;
    }

    void require(Stage needed, String function) {
        if (!reaches(needed)) {
            String remedy = needed == Stage.WINDOWS
                    ? "A window belongs in the select list or ORDER BY. To go on from its value, compute it in a subquery."
                    : (needed == Stage.GROUPS ? "An aggregate" : "It")
                            + " belongs in the select list, HAVING or ORDER BY.";
            throw SqlErrors.semanticError(function + "() is not allowed in " + name + ". " + remedy);
        }
    }
}
