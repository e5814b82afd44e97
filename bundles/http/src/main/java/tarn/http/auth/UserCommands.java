package tarn.http.auth;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import tarn.api.command.Caller;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.PeerCall;
import tarn.api.node.Variables;
import tarn.api.store.DatabaseCatalog;
import tarn.kit.Options;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.schema.IdentifierRules;

/** The commands that manage users and their tokens. */
public final class UserCommands {
    /** No colon, which ends the name in Basic authentication, and no bracket, which marks the built-in callers. */
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_.@-]{1,64}");

    private static final List<String> TITLES = List.of("Name", "Type", "DBMS");

    private final UserStore userStore;

    public UserCommands(UserStore userStore) {
        this.userStore = userStore;
    }

    public List<Command> commands() {
        return List.of(
                forAdmins(
                        Help.writes(
                                "id add user",
                                "where name = [name] and password = [password] [and type = [sender|reader|user|writer|admin]]"
                                        + " [and dbms = ([name], …)]",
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
                                userStore.issueToken(Options.of(call, "name").require("name")))),
                new Command(
                        Help.reads(
                                "get users", "[where format = json]", "Lists the users and their rights.", "get users"),
                        this::list),
                new Command(
                        Help.reads(
                                        "get user",
                                        "[where format = json]",
                                        "Shows who the caller is, with its right and databases.",
                                        "get user")
                                .needing(Right.ANY)
                                .confining(),
                        UserCommands::showCaller));
    }

    private Reply add(Invocation call) {
        Options options = parseOptions(call);
        String name = options.require("name");
        if (!NAME.matcher(name).matches()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "A user's name is up to 64 letters, digits and the signs _ . @ -. Choose another.");
        }
        if ((name.equals(Caller.OWNER.name()) || name.equals(PeerCall.NODE.name()))
                && userStore.find(name).isEmpty()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION, "The name '" + name + "' stands for the node itself. Choose another.");
        }
        String password = options.require("password");
        if (password.isEmpty()) {
            throw new TarnException(ErrorCode.BAD_OPTION, "The password is empty. Choose a long one.");
        }
        String type = options.choice("type", "user", "sender", "reader", "writer", "admin");
        Right right = Right.valueOf(type.toUpperCase(Locale.ROOT));
        Set<String> databases = parseDatabases(options, call.variables());
        if (right == Right.ADMIN && !databases.isEmpty()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "An admin manages users, so it cannot be confined. Leave out 'dbms', or use type = writer.");
        }
        userStore.add(new Caller(name, right, databases, Caller.Origin.HERE), password);
        return Reply.DONE;
    }

    private static Set<String> parseDatabases(Options options, Variables variables) {
        Set<String> databases = new TreeSet<>();
        for (String list : options.all("dbms")) {
            for (String entry : list.replaceFirst("(?s)^\\((.*)\\)$", "$1").split(",", -1)) {
                String given = CommandTokenizer.value(entry.strip(), variables);
                // The system databases show rows or facts of every database.
                if (given.contains("*") || DatabaseCatalog.SYSTEM_DATABASES.contains(IdentifierRules.database(given))) {
                    throw new TarnException(
                            ErrorCode.BAD_OPTION,
                            "'" + given
                                    + "' would show the user other databases than its own. Name each database, or leave out 'dbms' for all.");
                }
                databases.add(IdentifierRules.database(given));
            }
        }
        return databases;
    }

    /** The parser's errors quote the text that it cannot read, which here may be part of a password. */
    private static Options parseOptions(Invocation call) {
        try {
            Options options = Options.of(call, "name", "password", "type", "dbms");
            options.all("password");
            return options;
        } catch (TarnException unreadable) {
            throw new TarnException(
                    unreadable.code(),
                    "Write: id add user where name = … and password = \"…\" and type = … and dbms = (…). It takes"
                            + " no other option, and a password with spaces or a leading ! needs quotes.");
        }
    }

    private Reply remove(Invocation call) {
        userStore.remove(Options.of(call, "name").require("name"));
        return Reply.DONE;
    }

    private Reply list(Invocation call) {
        List<List<String>> rows =
                userStore.all().stream().map(UserCommands::row).toList();
        return Options.of(call, "format").show(new Reply.Table(TITLES, rows));
    }

    private static Reply showCaller(Invocation call) {
        return Options.of(call, "format").show(new Reply.Table(TITLES, List.of(row(call.caller()))));
    }

    private static List<String> row(Caller user) {
        return List.of(user.name(), user.right().word(), user.confined() ? user.databaseList() : "*");
    }

    private static Command forAdmins(Help help, Command.Handler handler) {
        return new Command(help.needing(Right.ADMIN), handler);
    }
}
