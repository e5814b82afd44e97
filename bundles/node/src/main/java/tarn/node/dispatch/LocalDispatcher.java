package tarn.node.dispatch;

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
import tarn.api.command.CommandDispatcher;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Ledger;
import tarn.api.net.Address;
import tarn.api.net.RemoteCommands;
import tarn.api.net.RemoteDispatcher;
import tarn.api.node.Launch;
import tarn.api.node.Variables;
import tarn.api.wiring.Switchboard;
import tarn.kit.command.SpellingSuggester;
import tarn.kit.security.CallerVariables;
import tarn.kit.security.SecretGuard;
import tarn.node.dictionary.NodeDictionary;
import tarn.node.dictionary.RequestBodyVariables;
import tarn.node.dictionary.VariableAssignment;
import tarn.node.dispatch.CommandIndex.IndexedCommand;
import tarn.node.dispatch.PhraseMatcher.PhraseMatch;
import tarn.node.health.NodeReadiness;
import tarn.node.log.AuditLogFile;
import tarn.node.log.InMemoryErrorLog;

/**
 * Parses a command line, checks the caller's permissions, and runs it in the bundle that provides the command or sends
 * it to other nodes. It also audits changes and logs failures.
 */
@Component(
        immediate = true,
        service = {CommandDispatcher.class, LocalDispatcher.class})
public final class LocalDispatcher implements CommandDispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(LocalDispatcher.class);
    private static final Pattern DICTIONARY_LOOKUP =
            Pattern.compile("(?i:get\\s+)?!?(!(" + NodeDictionary.NAME_REGEX + ")\\S*)");
    private static final Pattern SET_PREFIX = Pattern.compile("(?i)^set\\s+");
    private static final Help ASSIGNMENT = Help.writes("name = value", "", "", "");

    private final Switchboard switchboard;
    private final NodeDictionary dictionary;
    private final InMemoryErrorLog errors;
    private final NodeReadiness readiness;
    private final RemoteDispatcher remoteDispatcher;
    private final RemoteCommandPermissions remotePermissions;
    private final AuditLog audit;
    private final int maxCommandBytes;
    private volatile CommandIndex index = new CommandIndex(List.of());

    @Activate
    public LocalDispatcher(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference NodeDictionary dictionary,
            @Reference InMemoryErrorLog errors,
            @Reference NodeReadiness readiness,
            @Reference RemoteDispatcher remoteDispatcher,
            @Reference Ledger ledger,
            @Reference AuditLogFile audit) {
        this.remotePermissions = new RemoteCommandPermissions(remoteDispatcher, ledger, dictionary);
        this.audit = audit;
        this.switchboard = switchboard;
        this.dictionary = dictionary;
        this.errors = errors;
        this.readiness = readiness;
        this.remoteDispatcher = remoteDispatcher;
        maxCommandBytes = launch.limits().commandBytes();
    }

    @Override
    public void run(Request request) {
        boolean audited = false;
        try {
            checkLength(request.line());
            Request unwrapped = request.withLine(VariableAssignment.stripAngleBrackets(request.line()));
            audited = isAudited(unwrapped);
            dispatch(unwrapped);
        } catch (IOException | RuntimeException failure) {
            TarnException reported = maskAndLog(request, TarnException.of("run the command", failure));
            if (audited) {
                audit.record(request.caller(), request.line(), reported);
            }
            throw reported;
        }
        if (audited) {
            audit.record(request.caller(), request.line(), null);
        }
    }

    /**
     * Whether a writer or an admin is asking for a change. Loading rows is not audited. Nor are callers with fewer
     * rights, who could otherwise flood the log.
     */
    private boolean isAudited(Request request) {
        return request.caller().right().includes(Right.WRITER)
                && localOrRemoteHelpFor(expandRunClient(request).line())
                        .filter(help -> help.right().includes(Right.WRITER) && help.changes())
                        .isPresent();
    }

    /** The help for the line's command or assignment, or empty if this node does not have the command. */
    private Optional<Help> localHelpFor(String line) {
        return VariableAssignment.parse(line)
                .map(assignment -> ASSIGNMENT)
                .or(() -> index().match(line).map(found -> found.value().help()))
                .or(() -> VariableAssignment.parse(SET_PREFIX.matcher(line).replaceFirst(""))
                        .map(assignment -> ASSIGNMENT));
    }

    private Optional<Help> localOrRemoteHelpFor(String line) {
        return localHelpFor(line).or(() -> RemoteCommandPermissions.inferHelp(line));
    }

    private Request expandRunClient(Request original) {
        return RunClientParser.isRunClient(original.line())
                ? RunClientParser.parse(original, variables(original))
                : original;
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

    /** Throws if the line is an unknown command or one that the caller may not run. It does not run the line. */
    public void checkRunnable(String line, Caller caller) {
        Optional<Help> help = localHelpFor(line);
        help.ifPresent(known -> CommandPermissions.checkRight(known, caller));
        if (help.isEmpty() && !RunClientParser.isRunClient(line)) {
            throw UnknownCommands.explain(line, help());
        }
    }

    public Right requiredRight(String line) {
        return localHelpFor(line).map(Help::right).orElse(Right.WRITER);
    }

    private boolean isCommand(String line) {
        return RunClientParser.isRunClient(line)
                || index().match(line).isPresent()
                || UnknownCommands.bundleOf(line).isPresent();
    }

    private void dispatch(Request original) throws IOException {
        Request request = expandRunClient(original);
        String line = request.line();
        if (line.isEmpty() || line.startsWith("<")) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    line.isEmpty()
                            ? "The command is empty. Run 'help' for the list."
                            : "The command opens with < but does not end with >.");
        }
        Optional<VariableAssignment> assignment = VariableAssignment.parse(line);
        Optional<PhraseMatch<IndexedCommand>> match = assignment.isPresent() ? Optional.empty() : index().match(line);
        match.ifPresent(found -> CommandPermissions.check(found.value().help(), original));
        Optional<String> destination = request.header("destination").map(String::strip);
        if (destination.isPresent()) {
            request = withHeader(
                    request, "destination", RunClientParser.substituteVariables(destination.get(), variables(request)));
        }
        // The query engine reads the destination itself, so sql always runs here.
        boolean sql = match.map(PhraseMatch::phrase)
                .or(() -> UnknownCommands.bundleOf(line).map(PhraseMatch::phrase))
                .filter("sql"::equals)
                .isPresent();
        if (destination.isPresent() && !sql) {
            sendToPeers(request);
        } else if (match.isPresent()) {
            Invocation call = createInvocation(match.get().arguments(), request);
            ReplyPrinter.print(match.get().value().provider().run(match.get().phrase(), call), request.output());
        } else if (assignment.isPresent()) {
            CommandPermissions.check(ASSIGNMENT, request);
            dictionary.set(assignment.get().name(), evaluate(assignment.get(), request));
        } else {
            runDictionaryCommand(request);
        }
    }

    /** Runs {@code !name} or {@code set name = value}. The latter never runs its value as a command. */
    private void runDictionaryCommand(Request request) throws IOException {
        Matcher lookup = DICTIONARY_LOOKUP.matcher(request.line());
        Matcher set = SET_PREFIX.matcher(request.line());
        Optional<VariableAssignment> assignment =
                set.lookingAt() ? VariableAssignment.parse(request.line().substring(set.end())) : Optional.empty();
        if (lookup.matches()) {
            request.caller().checkRight(Right.READER, "Reading the dictionary");
            Variables variables = variables(request);
            String name = lookup.group(2);
            String masked = variables.findMasked(name).orElseGet(() -> VariableAssignment.lookUp(name, variables))
                    + VariableAssignment.substitute(lookup.group(1).substring(name.length() + 1), variables);
            ReplyPrinter.print(new Reply.Text(masked), request.output());
        } else if (assignment.isPresent()) {
            CommandPermissions.check(ASSIGNMENT, request);
            dictionary.set(assignment.get().name(), assignment.get().evaluateLiteral(dictionary));
        } else if (readiness.haveBundlesStarted()) {
            throw UnknownCommands.explain(request.line(), help());
        } else {
            throw new TarnException(ErrorCode.BUSY, "The node is starting or stopping. Try again in a moment.");
        }
    }

    private String evaluate(VariableAssignment assignment, Request request) throws IOException {
        // One word is a value even if it names a command, as in "table = data".
        if (assignment.expression().chars().noneMatch(Character::isWhitespace) || !isCommand(assignment.expression())) {
            return assignment.evaluateLiteral(dictionary);
        }
        BoundedReplyBuffer output = new BoundedReplyBuffer(dictionary.capacity());
        dispatch(request.withLine(assignment.expression()).withOutput(output));
        return output.text();
    }

    private void sendToPeers(Request request) throws IOException {
        String destination = request.header("destination").orElse(RunClientParser.NETWORK);
        if (destination.equalsIgnoreCase(RunClientParser.NETWORK)) {
            throw new TarnException(
                    ErrorCode.NO_DESTINATION,
                    "Only sql can find its own destination, so 'run client ()' and 'destination: network' do not say"
                            + " where this command should go. Name the nodes, as in run client (127.0.0.1:32148) or"
                            + " run client (blockchain get operator bring.ip_port).");
        }
        remotePermissions.check(localOrRemoteHelpFor(request.line()), request, destination);
        Optional<PhraseMatch<IndexedCommand>> match = index().match(request.line());
        Invocation call = createInvocation(match.map(PhraseMatch::arguments).orElse(""), request);
        for (RemoteCommands provider : switchboard.all(RemoteCommands.class)) {
            if (match.isPresent()
                    && provider.remotePhrases().contains(match.get().phrase())) {
                List<Address> peers = remoteDispatcher.resolve(destination, request.caller());
                ReplyPrinter.print(provider.runRemotely(match.get().phrase(), call, peers), request.output());
                return;
            }
        }
        remoteDispatcher.run(call);
    }

    private Invocation createInvocation(String arguments, Request request) throws IOException {
        Variables variables = variables(request);
        if (request.readOnly()) {
            return new Invocation(arguments, request, variables);
        }
        PushbackInputStream body = VariableAssignment.peekable(request.body());
        Optional<VariableAssignment> posted = VariableAssignment.fromBody(body, dictionary.capacity());
        if (posted.isPresent()) {
            String value = posted.get().evaluateLiteral(variables);
            if (CommandPermissions.mayAssign(request.caller())) {
                dictionary.set(posted.get().name(), value);
                audit.record(request.caller(), posted.get().name() + " = " + value, null);
            }
            variables = new RequestBodyVariables(variables, posted.get().name(), value);
        }
        return new Invocation(arguments, request.withBody(body), variables);
    }

    private void checkLength(String line) {
        if (line.length() > maxCommandBytes || line.getBytes(UTF_8).length > maxCommandBytes) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "A command is limited to %d bytes (tarn.limit.command). Send a long value as a <name=value> body."
                            .formatted(maxCommandBytes));
        }
    }

    private TarnException maskAndLog(Request request, TarnException failure) {
        // Secret entries are masked only for callers who can use them. For anyone else, masking a guessed secret would
        // confirm the guess.
        String message = request.caller().right().includes(Right.WRITER)
                        && !request.caller().confined()
                ? dictionary.mask(failure.getMessage())
                : SecretGuard.mask(failure.getMessage());
        if (failure.code() != ErrorCode.BUSY) {
            String logged = request.caller().confined()
                    ? SpellingSuggester.filterHints(message, request.caller()::sees)
                    : message;
            String phrase = index.match(request.line().strip())
                    .map(match -> match.phrase() + ": ")
                    .orElse("");
            if (errors.append(phrase + logged, request.caller()) && failure.code() == ErrorCode.INTERNAL) {
                LOG.error("{}{}", phrase, message, message.equals(failure.getMessage()) ? failure : null);
            }
        }
        return message.equals(failure.getMessage()) ? failure : new TarnException(failure.code(), message);
    }

    private CommandIndex index() {
        List<Commands> providers = switchboard.all(Commands.class);
        CommandIndex cached = index;
        if (!cached.isBuiltFrom(providers)) {
            cached = new CommandIndex(providers);
            index = cached;
        }
        return cached;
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
