package tarn.api.ledger;

/**
 * A member that cannot be reached, and so may hold rows that an answer lacks.
 *
 * @param lastHeardMicros when it last answered or called this node; {@link #NEVER} if that is not known
 */
public record UnheardMember(ClusterMember member, long lastHeardMicros) {
    public static final long NEVER = 0;
}
