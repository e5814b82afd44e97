package tarn.node;

import java.util.Locale;
import tarn.api.command.Caller;
import tarn.api.command.Help;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Who may run a command, and by which method. */
final class Permissions {
    private Permissions() {}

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
        if (!caller.right().includes(help.right())) {
            throw new TarnException(
                    ErrorCode.FORBIDDEN,
                    "'%s' needs the %s right, and %s has only the %s right. %s"
                            .formatted(
                                    help.phrase(),
                                    help.right().name().toLowerCase(Locale.ROOT),
                                    caller.name(),
                                    caller.right().name().toLowerCase(Locale.ROOT),
                                    help.right() == Right.ADMIN
                                            ? "Sign in as an admin, or send 'Authorization: Bearer' with the contents"
                                                    + " of !anylog_dir/admin.token."
                                            : "Sign in as a user who has it."));
        }
    }
}
