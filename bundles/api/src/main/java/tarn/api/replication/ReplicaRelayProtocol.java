package tarn.api.replication;

/**
 * The protocol by which a query node copies a table's rows between two members that cannot reach each other.
 *
 * <p>The query node does not decode the rows. It posts to {@link #PATH} on the member that is to answer a query. That
 * replies with a request for the other member, whose reply is the body of the next post, and so on until a reply has no
 * {@link #NEXT_PATH}.
 */
public final class ReplicaRelayProtocol {
    public static final String PATH = "/replica/relay";

    /** Request headers: the table, and the id of the member whose rows are wanted. */
    public static final String DBMS = "dbms";

    public static final String TABLE = "table";
    public static final String SOURCE = "source";

    /** A reply header: the path on the other member to which the reply's body is to be posted. */
    public static final String NEXT_PATH = "next-path";

    /** A reply header that the next request repeats. The first request has none. */
    public static final String CURSOR = "cursor";

    /** The last {@link #CURSOR} if the other member cannot read the database, in which case its rows stay unknown. */
    public static final String UNREADABLE = "unreadable";

    private ReplicaRelayProtocol() {}
}
