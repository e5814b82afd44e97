package tarn.http;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import tarn.api.command.Caller;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.Options;

/** The commands that say who may call this node. */
final class UserCommands {
    /** No colon, which ends the name in Basic authentication, and no bracket, which marks the built-in callers. */
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_.@-]{1,64}");

    private final Users users;

    UserCommands(Users users) {
        this.users = users;
    }

    List<Command> commands() {
        return List.of(
                forAdmins(
                        Help.writes(
                                "id add user",
                                "where name = [name] and password = [password] and type = [reader|writer|admin]",
                                "Adds a user, or changes one. From the first user on, every caller must authenticate.",
                                "id add user where name = grafana and password = \"a long phrase\" and type = reader"),
                        this::add),
                forAdmins(
                        Help.writes(
                                "id remove user",
                                "where name = [name]",
                                "Removes a user. Without users, only loopback callers are served.",
                                "id remove user where name = grafana"),
                        this::remove),
                forAdmins(
                        Help.writes(
                                "id create token",
                                "where name = [name]",
                                "Prints a new Bearer token for a user, once. It replaces their last one.",
                                "id create token where name = grafana"),
                        call -> new Reply.Text(
                                users.issueToken(Options.of(call, "name").require("name")))),
                new Command(
                        Help.reads(
                                "get users", "[where format = json]", "Lists the users and their rights.", "get users"),
                        this::list));
    }

    private Reply add(Invocation call) {
        Options options = options(call);
        String name = options.require("name");
        if (!NAME.matcher(name).matches()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "A user's name is up to 64 letters, digits and the signs _ . @ -. Choose another.");
        }
        String password = options.require("password");
        if (password.isEmpty()) {
            throw new TarnException(ErrorCode.BAD_OPTION, "The password is empty. Choose a long one.");
        }
        // AnyLog's "user" reads and writes.
        String type =
                options.choice("type", "user", "reader", "writer", "admin").replace("user", "writer");
        users.add(new Caller(name, Right.valueOf(type.toUpperCase(Locale.ROOT))), password);
        return Reply.DONE;
    }

    /** The usual messages quote what they stumble on, which here may be part of a password. */
    private static Options options(Invocation call) {
        try {
            Options options = Options.of(call, "name", "password", "type");
            options.all("password");
            return options;
        } catch (TarnException unreadable) {
            throw new TarnException(
                    unreadable.code(),
                    "Write: id add user where name = … and password = \"…\" and type = reader|writer|admin. It takes"
                            + " no other option, and a password with spaces or a leading ! needs quotes.");
        }
    }

    private Reply remove(Invocation call) {
        users.remove(Options.of(call, "name").require("name"));
        return Reply.DONE;
    }

    private Reply list(Invocation call) {
        List<List<String>> rows = users.all().stream()
                .map(user -> List.of(user.name(), user.right().name().toLowerCase(Locale.ROOT)))
                .toList();
        return Options.of(call, "format").show(new Reply.Table(List.of("Name", "Type"), rows));
    }

    private static Command forAdmins(Help help, Command.Handler handler) {
        return new Command(help.needing(Right.ADMIN), handler);
    }
}
