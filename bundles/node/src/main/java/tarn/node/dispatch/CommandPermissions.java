package tarn.node.dispatch;

import tarn.api.command.Caller;
import tarn.api.command.Help;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Checks that a caller may run a command, and that the HTTP method allows it. */
final class CommandPermissions {
    private CommandPermissions() {}

    static void check(Help help, Request request) {
        checkRight(help, request.caller());
        // AnyLog's clients send "file get" by GET, although it writes a file.
        if (request.readOnly() && help.changes() && !help.phrase().equals("file get")) {
            throw new TarnException(
                    ErrorCode.WRONG_METHOD,
                    "'" + help.phrase() + "' changes something, so it is refused on GET. Send it by POST.");
        }
    }

    static void checkRight(Help help, Caller caller) {
        caller.checkRight(help.right(), "'" + help.phrase() + "'");
        if (caller.confined() && !help.confinable()) {
            throw caller.outsideDatabases("run '" + help.phrase() + "'");
        }
        if (caller.origin().guest()) {
            refuseReconfiguring(help, caller);
        }
    }

    /** Refuses a command that would stop or reconfigure a node on which the caller is not signed in. */
    static void refuseReconfiguring(Help help, Caller caller) {
        if (help.changes() && !help.networkWide()) {
            throw new TarnException(
                    ErrorCode.FORBIDDEN,
                    "'%s' stops or reconfigures a node, which from another node needs the admin right, and %s has only the %s right. Sign in as an admin, or call that node itself."
                            .formatted(
                                    help.phrase(), caller.name(), caller.right().word()));
        }
    }

    /** Whether a {@code <name=value>} body may stay in the dictionary after its request. */
    static boolean mayAssign(Caller caller) {
        return caller.right().includes(Right.WRITER)
                && !caller.confined()
                && !caller.origin().guest();
    }
}
