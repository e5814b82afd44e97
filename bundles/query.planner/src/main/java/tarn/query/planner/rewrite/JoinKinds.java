package tarn.query.planner.rewrite;

import tarn.api.plan.JoinNode.JoinKind;

/** What the kinds of join have in common. */
public final class JoinKinds {
    private JoinKinds() {}

    /** Whether the right side only decides about left rows, so that its duplicates do not matter. */
    public static boolean returnsOnlyLeftRows(JoinKind kind) {
        return kind == JoinKind.SEMI || kind == JoinKind.ANTI || kind == JoinKind.MARK;
    }

    /** Whether right rows without a match are returned, with nulls for the left side. */
    public static boolean padsLeft(JoinKind kind) {
        return kind == JoinKind.RIGHT || kind == JoinKind.FULL;
    }

    /** Whether left rows without a match are returned, with nulls for the right side. */
    public static boolean padsRight(JoinKind kind) {
        return kind == JoinKind.LEFT || kind == JoinKind.FULL || kind == JoinKind.SINGLE;
    }
}
