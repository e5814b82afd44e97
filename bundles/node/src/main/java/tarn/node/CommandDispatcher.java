package tarn.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PushbackInputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.access.AuditLog;
import tarn.api.command.Caller;
import tarn.api.command.Commands;
import tarn.api.command.Dispatcher;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Ledger;
import tarn.api.net.Address;
import tarn.api.net.Remote;
import tarn.api.net.RemoteCommands;
import tarn.api.node.Launch;
import tarn.api.node.Variables;
import tarn.api.wiring.Switchboard;
import tarn.kit.CallerVariables;
import tarn.kit.Passwords;
import tarn.kit.Suggestions;

/** Reads a line, checks who may run it and where, and hands it to the bundle that owns it. */
@Component(
        immediate = true,
        service = {Dispatcher.class, CommandDispatcher.class})
public final class CommandDispatcher implements Dispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(CommandDispatcher.class);
    private static final Pattern LOOK_UP = Pattern.compile("(?i:get\\s+)?!?(!(" + NodeDictionary.NAME + ")\\S*)");
    private static final Pattern SET = Pattern.compile("(?i)^set\\s+");
    private static final Help ASSIGNMENT = Help.writes("name = value", "", "", "");

    private final Switchboard switchboard;
    private final NodeDictionary dictionary;
    private final RecentErrors errors;
    private final Readiness readiness;
    private final Remote remote;
    private final RemotePermissions sending;
    private final AuditLog audit;
    private final int longestCommand;
    private volatile CommandIndex index = new CommandIndex(List.of());

    @Activate
    public CommandDispatcher(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference NodeDictionary dictionary,
            @Reference RecentErrors errors,
            @Reference Readiness readiness,
            @Reference Remote remote,
            @Reference Ledger ledger,
            @Reference AuditFile audit) {
        this.sending = new RemotePermissions(remote, ledger, dictionary);
        this.audit = audit;
        this.switchboard = switchboard;
        this.dictionary = dictionary;
        this.errors = errors;
        this.readiness = readiness;
        this.remote = remote;
        longestCommand = launch.limits().commandBytes();
    }

    @Override
    public void run(Request request) {
        boolean audited = false;
        try {
            checkLength(request.line());
            Request unwrapped = request.withLine(Assignment.unwrap(request.line()));
            audited = isAudited(unwrapped);
            dispatch(unwrapped);
        } catch (IOException | RuntimeException failure) {
            TarnException reported = report(request, TarnException.of("run the command", failure));
            if (audited) {
                audit.record(request.caller(), request.line(), reported);
            }
            throw reported;
        }
        if (audited) {
            audit.record(request.caller(), request.line(), null);
        }
    }

    /** Whether a writer or an admin asks for a change. Rows are none, and other callers must not fill the log. */
    private boolean isAudited(Request request) {
        return request.caller().right().includes(Right.WRITER)
                && helpAnywhere(readRunClient(request).line())
                        .filter(help -> help.right().includes(Right.WRITER) && help.changes())
                        .isPresent();
    }

    /** The help of the command or the assignment that a line is, if this node knows it. */
    private Optional<Help> helpFor(String line) {
        return Assignment.parse(line)
                .map(assignment -> ASSIGNMENT)
                .or(() -> index().match(line).map(found -> found.value().help()))
                .or(() -> Assignment.parse(SET.matcher(line).replaceFirst("")).map(assignment -> ASSIGNMENT));
    }

    private Optional<Help> helpAnywhere(String line) {
        return helpFor(line).or(() -> RemotePermissions.helpElsewhere(line));
    }

    private Request readRunClient(Request typed) {
        return RunClient.opens(typed.line()) ? RunClient.read(typed, variables(typed)) : typed;
    }

    private Variables variables(Request request) {
        return new CallerVariables(dictionary, request.caller());
    }

    @Override
    public List<Help> help() {
        return index().help();
    }

    @Override
    public Optional<String> waitingFor() {
        return readiness.waitingFor();
    }

    /** Refuses now a line that would be refused later as unknown, or as beyond the caller's right. */
    void check(String line, Caller caller) {
        Optional<Help> help = helpFor(line);
        help.ifPresent(known -> Permissions.checkRight(known, caller));
        if (help.isEmpty() && !RunClient.opens(line)) {
            throw UnknownCommands.explain(line, help());
        }
    }

    Right rightFor(String line) {
        return helpFor(line).map(Help::right).orElse(Right.WRITER);
    }

    private boolean isCommand(String line) {
        return RunClient.opens(line)
                || index().match(line).isPresent()
                || UnknownCommands.bundleOf(line).isPresent();
    }

    private void dispatch(Request typed) throws IOException {
        Request request = readRunClient(typed);
        String line = request.line();
        if (line.isEmpty() || line.startsWith("<")) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    line.isEmpty()
                            ? "The command is empty. Run 'help' for the list."
                            : "The command opens with < but does not end with >.");
        }
        Optional<Assignment> assignment = Assignment.parse(line);
        Optional<Phrases.Match<CommandIndex.Entry>> match =
                assignment.isPresent() ? Optional.empty() : index().match(line);
        match.ifPresent(found -> Permissions.check(found.value().help(), typed));
        Optional<String> destination = request.header("destination").map(String::strip);
        if (destination.isPresent()) {
            request = withHeader(request, "destination", RunClient.resolve(destination.get(), variables(request)));
        }
        boolean sql = match.map(Phrases.Match::phrase)
                .or(() -> UnknownCommands.bundleOf(line).map(Phrases.Match::phrase))
                .filter("sql"::equals)
                .isPresent();
        if (destination.isPresent() && !sql) {
            send(request);
        } else if (match.isPresent()) {
            Invocation call = invocation(match.get().arguments(), request);
            ReplyPrinter.print(match.get().value().provider().run(match.get().phrase(), call), request.output());
        } else if (assignment.isPresent()) {
            Permissions.check(ASSIGNMENT, request);
            dictionary.set(assignment.get().name(), evaluate(assignment.get(), request));
        } else {
            runDictionaryForm(request);
        }
    }

    /** {@code !name}, and {@code set name = value}, which never runs its value as a command. */
    private void runDictionaryForm(Request request) throws IOException {
        Matcher lookUp = LOOK_UP.matcher(request.line());
        Matcher set = SET.matcher(request.line());
        Optional<Assignment> assignment =
                set.lookingAt() ? Assignment.parse(request.line().substring(set.end())) : Optional.empty();
        if (lookUp.matches()) {
            request.caller().checkRight(Right.READER, "Reading the dictionary");
            Variables variables = variables(request);
            String name = lookUp.group(2);
            String shown = variables.shown(name).orElseGet(() -> Assignment.lookUp(name, variables))
                    + Assignment.substitute(lookUp.group(1).substring(name.length() + 1), variables);
            ReplyPrinter.print(new Reply.Text(shown), request.output());
        } else if (assignment.isPresent()) {
            Permissions.check(ASSIGNMENT, request);
            dictionary.set(assignment.get().name(), assignment.get().literal(dictionary));
        } else if (readiness.bundlesStarted()) {
            throw UnknownCommands.explain(request.line(), help());
        } else {
            throw new TarnException(ErrorCode.BUSY, "The node is starting or stopping. Try again in a moment.");
        }
    }

    private String evaluate(Assignment assignment, Request request) throws IOException {
        // One word is a value even if it names a command, as in "table = data".
        if (assignment.source().chars().noneMatch(Character::isWhitespace) || !isCommand(assignment.source())) {
            return assignment.literal(dictionary);
        }
        Capture printed = new Capture(dictionary.capacity());
        dispatch(request.withLine(assignment.source()).withOutput(printed));
        return printed.text();
    }

    private void send(Request request) throws IOException {
        String destination = request.header("destination").orElse(RunClient.NETWORK);
        if (destination.equalsIgnoreCase(RunClient.NETWORK)) {
            throw new TarnException(
                    ErrorCode.NO_DESTINATION,
                    "Only sql can find its own destination, so 'run client ()' and 'destination: network' do not say"
                            + " where this command should go. Name the nodes, as in run client (127.0.0.1:32148) or"
                            + " run client (blockchain get operator bring.ip_port).");
        }
        sending.check(helpAnywhere(request.line()), request, destination);
        Optional<Phrases.Match<CommandIndex.Entry>> match = index().match(request.line());
        Invocation call = invocation(match.map(Phrases.Match::arguments).orElse(""), request);
        for (RemoteCommands provider : switchboard.all(RemoteCommands.class)) {
            if (match.isPresent()
                    && provider.remotePhrases().contains(match.get().phrase())) {
                List<Address> peers = remote.resolve(destination, request.caller());
                ReplyPrinter.print(provider.runRemotely(match.get().phrase(), call, peers), request.output());
                return;
            }
        }
        remote.run(call);
    }

    private Invocation invocation(String arguments, Request request) throws IOException {
        Variables variables = variables(request);
        if (request.readOnly()) {
            return new Invocation(arguments, request, variables);
        }
        PushbackInputStream body = Assignment.peekable(request.body());
        Optional<Assignment> posted = Assignment.fromBody(body, dictionary.capacity());
        if (posted.isPresent()) {
            String value = posted.get().literal(variables);
            if (Permissions.mayAssign(request.caller())) {
                dictionary.set(posted.get().name(), value);
                audit.record(request.caller(), posted.get().name() + " = " + value, null);
            }
            variables = new BodyVariables(variables, posted.get().name(), value);
        }
        return new Invocation(arguments, request.withBody(body), variables);
    }

    private void checkLength(String line) {
        if (line.length() > longestCommand || line.getBytes(UTF_8).length > longestCommand) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "A command is limited to %d bytes (tarn.limit.command). Send a long value as a <name=value> body."
                            .formatted(longestCommand));
        }
    }

    private TarnException report(Request request, TarnException failure) {
        // Others' commands cannot hold a secret entry, and masking one that they guessed would confirm the guess.
        String message = request.caller().right().includes(Right.WRITER)
                        && !request.caller().confined()
                ? dictionary.mask(failure.getMessage())
                : Passwords.mask(failure.getMessage());
        if (failure.code() != ErrorCode.BUSY) {
            String logged =
                    request.caller().confined() ? Suggestions.keepHints(message, request.caller()::sees) : message;
            String phrase = index.match(request.line().strip())
                    .map(match -> match.phrase() + ": ")
                    .orElse("");
            if (errors.remember(phrase + logged, request.caller()) && failure.code() == ErrorCode.INTERNAL) {
                LOG.error("{}{}", phrase, message, message.equals(failure.getMessage()) ? failure : null);
            }
        }
        return message.equals(failure.getMessage()) ? failure : new TarnException(failure.code(), message);
    }

    private CommandIndex index() {
        List<Commands> providers = switchboard.all(Commands.class);
        CommandIndex known = index;
        if (!known.isOf(providers)) {
            known = new CommandIndex(providers);
            index = known;
        }
        return known;
    }

    private static Request withHeader(Request request, String name, String value) {
        if (value.equals(request.headers().get(name))) {
            return request;
        }
        Map<String, String> headers = new HashMap<>(request.headers());
        headers.put(name, value);
        return request.withHeaders(headers);
    }
}
