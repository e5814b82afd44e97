package tarn.files;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.api.net.RemoteCommands;
import tarn.api.net.RemoteDispatcher;
import tarn.api.node.Home;
import tarn.api.node.Variables;
import tarn.kit.Options;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.net.PeerCallFactory;

/** The client and server sides of {@code file copy} and {@code file get} between nodes. */
@Component(
        immediate = true,
        service = {RemoteCommands.class, Endpoint.class})
public final class FileTransfers implements RemoteCommands, Endpoint {
    private static final String PUT_PATH = "/files/put";
    private static final String GET_PATH = "/files/get";
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(20);

    private final Home home;
    private final Variables variables;
    private final PeerClient peerClient;
    private final RemoteDispatcher remoteDispatcher;

    @Activate
    public FileTransfers(
            @Reference Home home,
            @Reference Variables variables,
            @Reference PeerClient peerClient,
            @Reference RemoteDispatcher remoteDispatcher) {
        this.home = home;
        this.variables = variables;
        this.peerClient = peerClient;
        this.remoteDispatcher = remoteDispatcher;
    }

    @Override
    public List<String> remotePhrases() {
        return List.of(FileCommands.COPY.phrase(), FileCommands.GET.phrase());
    }

    @Override
    public Reply runRemotely(String phrase, Invocation call, List<Address> nodes) throws IOException {
        boolean copying = phrase.equals(FileCommands.COPY.phrase());
        List<CommandTokenizer.CommandWord> words = CommandTokenizer.split(call.arguments());
        if (words.size() != 2) {
            throw FileCommands.usageError(copying ? FileCommands.COPY : FileCommands.GET);
        }
        String source = words.get(0).text();
        String target = words.get(1).text();
        if (!copying) {
            fetch(pathForPeer(source, call), target, call, nodes);
            return Reply.DONE;
        }
        if (source.startsWith("!!")) {
            // Both paths are on the other node, so the copy is made there.
            remoteDispatcher.run(call);
            return Reply.DONE;
        }
        return copy(
                FileSelection.of(FileCommands.resolvePath(source, call.variables()), home),
                pathForPeer(target, call),
                call,
                nodes);
    }

    private Reply copy(FileSelection files, String target, Invocation call, List<Address> nodes) {
        Request request = call.request();
        Options options = options(call);
        boolean subset = options.flag("subset", false);
        FileErrors errors = new FileErrors();
        for (Address node : nodes) {
            PeerCall put = peerCall(
                    node,
                    PUT_PATH,
                    call,
                    out -> FileTransferCodec.send(files, writeRequestHeader(out, target), request.cancellation()));
            errors.attempt(
                    "copy to " + node,
                    () -> addNodeToErrors(node, () -> peerClient.call(put, (headers, body) -> body.read())));
        }
        if (subset && errors.isPartialFailure()) {
            return new Reply.Text(errors.describe());
        }
        errors.throwIfAny();
        return Reply.DONE;
    }

    private void fetch(String source, String target, Invocation call, List<Address> nodes) throws IOException {
        if (nodes.size() != 1) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "'file get' takes one node, since the files of several would overwrite each other. Name just one.");
        }
        if (target.startsWith("!!")) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX, "The target of 'file get' is on this node, so write it with one !, not two.");
        }
        String path = FileCommands.resolvePath(target, call.variables());
        home.confine(path);
        Address node = nodes.get(0);
        PeerCall get = peerCall(
                node, GET_PATH, call, out -> writeRequestHeader(out, source).flush());
        addNodeToErrors(
                node,
                () -> peerClient.call(get, (headers, body) -> {
                    DataInputStream in = new DataInputStream(body);
                    FileTransferCodec.readVersion(in);
                    FileTransferCodec.receive(in, path, home);
                    return in.read();
                }));
    }

    @Override
    public List<Route> routes() {
        return List.of(Route.peer(PUT_PATH, Right.WRITER), Route.peer(GET_PATH, Right.WRITER));
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(exchange.body()));
        FileTransferCodec.readVersion(in);
        String path = CommandTokenizer.value(in.readUTF(), variables);
        if (exchange.path().equals(PUT_PATH)) {
            FileTransferCodec.receive(in, path, home);
        } else {
            FileSelection files = FileSelection.of(path, home);
            DataOutputStream out = new DataOutputStream(exchange.output().open("application/octet-stream", Map.of()));
            FileTransferCodec.writeVersion(out);
            FileTransferCodec.send(files, out, exchange.cancellation());
        }
    }

    /** Every request starts with the format version and the path on the receiving node. */
    private static DataOutputStream writeRequestHeader(OutputStream stream, String path) throws IOException {
        DataOutputStream out = new DataOutputStream(stream);
        FileTransferCodec.writeVersion(out);
        out.writeUTF(path);
        return out;
    }

    /** The peer expands a {@code !!key}. Any other path is expanded here and sent quoted. */
    private static String pathForPeer(String word, Invocation call) {
        String unquoted = CommandTokenizer.unquote(word);
        return unquoted.startsWith("!!")
                ? unquoted
                : CommandTokenizer.quote(FileCommands.resolvePath(word, call.variables()));
    }

    private static PeerCall peerCall(Address node, String path, Invocation call, PeerCall.BodyWriter body) {
        return PeerCallFactory.forCommand(call, node, path, body, DEFAULT_TIMEOUT);
    }

    private static Options options(Invocation call) {
        return Options.saved(call.request().headers(), call.variables());
    }

    private static void addNodeToErrors(Address node, FileErrors.FileAction action) throws IOException {
        try {
            action.run();
        } catch (TarnException failure) {
            throw failure.getMessage().contains(node.toString())
                    ? failure
                    : new TarnException(failure.code(), "Transfer with " + node + ": " + failure.getMessage(), failure);
        }
    }
}
