package tarn.query.engine.join;

import tarn.api.plan.JoinNode.JoinKind;
import tarn.api.query.Fragment;

/** What the kinds of join have in common. */
public final class JoinKinds {
    private JoinKinds() {}

    /** Whether it only asks if a left row has a match, and returns no right columns. */
    public static boolean testsExistence(JoinKind kind) {
        return kind == JoinKind.SEMI || kind == JoinKind.ANTI || kind == JoinKind.MARK;
    }

    static boolean keepsUnmatchedLeft(JoinKind kind) {
        return kind != JoinKind.INNER && kind != JoinKind.RIGHT && kind != JoinKind.SEMI;
    }

    public static boolean keepsUnmatchedRight(JoinKind kind) {
        return kind == JoinKind.RIGHT || kind == JoinKind.FULL;
    }

    /** How many right rows decide the result if every pair of rows matches. */
    public static long decidingRows(JoinKind kind) {
        return testsExistence(kind) ? 1 : kind == JoinKind.SINGLE ? 2 : Fragment.Select.ALL;
    }
}
