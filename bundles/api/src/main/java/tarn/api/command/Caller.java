package tarn.api.command;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * The user on whose behalf a command runs.
 *
 * @param databases the only databases that the caller may use; empty if it may use all
 */
public record Caller(String name, Right right, Set<String> databases, Origin origin) {
    /** The console, and the script named at start. */
    public static final Caller OWNER = new Caller("console", Right.ADMIN);

    /** The name of a loopback caller of a node without users, who is a writer. */
    public static final String ANONYMOUS = "(anonymous)";

    public Caller {
        databases = Set.copyOf(databases);
    }

    /** A caller within this node, who is not confined. */
    public Caller(String name, Right right) {
        this(name, right, Set.of(), Origin.HERE);
    }

    /**
     * How a call reached this node.
     *
     * @param place the IP address that it came from, or the task that makes it; empty for the node's own calls
     * @param node the peer address of the node that the caller signed in to; empty if that is this one
     * @param guest whether the caller came through a peer, and may not stop or reconfigure this node
     */
    public record Origin(String place, String node, boolean guest) {
        public static final Origin HERE = new Origin("", "", false);
    }

    public boolean confined() {
        return !databases.isEmpty();
    }

    public boolean anonymous() {
        return name.equals(ANONYMOUS);
    }

    /** Whether it may stop and reconfigure other nodes, and send data to nodes that the ledger does not list. */
    public boolean managesNetwork() {
        return right == Right.ADMIN || (anonymous() && right == Right.WRITER && !origin.guest());
    }

    /** Whether it may use a database, given by its normalised name, and know that it exists. */
    public boolean sees(String dbms) {
        return databases.isEmpty() || databases.contains(dbms);
    }

    /** Returns the name if the caller {@link #sees} the database. The refusal does not reveal whether it exists. */
    public String checkDatabase(String dbms) {
        if (!sees(dbms)) {
            throw outsideDatabases("use the database '" + dbms + "'");
        }
        return dbms;
    }

    /** The error for an action, such as "run 'file copy'", that a confined caller may not take. */
    public TarnException outsideDatabases(String action) {
        return new TarnException(
                ErrorCode.FORBIDDEN,
                "%s is confined to dbms = (%s), and may not %s. Sign in as a user who may."
                        .formatted(name, databaseList(), action));
    }

    /** Throws {@code FORBIDDEN}, naming the request, if the caller lacks the right. */
    public void checkRight(Right needed, String request) {
        if (right.includes(needed)) {
            return;
        }
        String remedy = needed != Right.ADMIN
                ? "Sign in as a user who has it."
                : origin.node().isEmpty()
                        ? "Sign in as an admin, or send 'Authorization: Bearer' with the contents of"
                                + " !anylog_dir/admin.token."
                        : "Sign in as an admin. That right reaches other nodes only if all run with --network-key.";
        throw new TarnException(
                ErrorCode.FORBIDDEN,
                "%s needs the %s right, and %s has %s. %s"
                        .formatted(
                                request,
                                needed.word(),
                                name,
                                right == Right.ANY ? "no such right" : "only the " + right.word() + " right",
                                remedy));
    }

    /** The databases in order, with commas between them. */
    public String databaseList() {
        return String.join(", ", new TreeSet<>(databases));
    }

    /** This caller, with its right reduced to what the ceiling also allows. */
    public Caller limitedTo(Right ceiling) {
        Right common = right.includes(ceiling) ? ceiling : ceiling.includes(right) ? right : Right.ANY;
        return new Caller(name, common, databases, origin);
    }

    public Caller from(Origin other) {
        return new Caller(name, right, databases, other);
    }

    /** Reads a {@link #databaseList}. */
    public static Set<String> parseDatabaseList(String list) {
        return list.isEmpty() ? Set.of() : Set.copyOf(List.of(list.split(", ", -1)));
    }
}
