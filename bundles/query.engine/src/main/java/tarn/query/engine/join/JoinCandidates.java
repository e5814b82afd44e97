package tarn.query.engine.join;

/** The right rows that each row of a left block matches, unless the residual condition says otherwise. */
sealed interface JoinCandidates permits JoinCandidates.AtMostOne, CandidateRanges {
    /** Each left row's right row, or -1. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record AtMostOne(int[] rightRows) implements JoinCandidates {}
}
