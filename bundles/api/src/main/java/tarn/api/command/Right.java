package tarn.api.command;

import java.util.Locale;

/** What a caller may do. Each right includes those before it, except that a reader may not send rows. */
public enum Right {
    /** The level of commands that every caller may run. It cannot be given to a user. */
    ANY,
    /** Sends rows. */
    SENDER,
    /** Queries, and runs the commands that change nothing. */
    READER,
    /** A sender and a reader. */
    USER,
    /** Also configures this node, and changes data and the ledger across the network. */
    WRITER,
    /** Also stops or reconfigures other nodes, and manages users and bundles. */
    ADMIN;

    public boolean includes(Right needed) {
        return compareTo(needed) >= 0 && !(this == READER && needed == SENDER);
    }

    /** The name as users write it. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
