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
import tarn.api.net.Peers;
import tarn.api.net.Remote;
import tarn.api.net.RemoteCommands;
import tarn.api.node.Home;
import tarn.api.node.Variables;
import tarn.kit.Options;
import tarn.kit.PeerCalls;
import tarn.kit.Words;

/** Both ends of {@code file copy} and {@code file get} between nodes. */
@Component(
        immediate = true,
        service = {RemoteCommands.class, Endpoint.class})
public final class FileTransfers implements RemoteCommands, Endpoint {
    private static final String PUT = "/files/put";
    private static final String FETCH = "/files/get";
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(20);

    private final Home home;
    private final Variables variables;
    private final Peers peers;
    private final Remote remote;

    @Activate
    public FileTransfers(
            @Reference Home home, @Reference Variables variables, @Reference Peers peers, @Reference Remote remote) {
        this.home = home;
        this.variables = variables;
        this.peers = peers;
        this.remote = remote;
    }

    @Override
    public List<String> remotePhrases() {
        return List.of(FileCommands.COPY.phrase(), FileCommands.GET.phrase());
    }

    @Override
    public Reply runRemotely(String phrase, Invocation call, List<Address> nodes) throws IOException {
        boolean copying = phrase.equals(FileCommands.COPY.phrase());
        List<Words.Word> words = Words.split(call.arguments());
        if (words.size() != 2) {
            throw FileCommands.usage(copying ? FileCommands.COPY : FileCommands.GET);
        }
        String source = words.get(0).text();
        String target = words.get(1).text();
        if (!copying) {
            fetch(forPeer(source, call), target, call, nodes);
            return Reply.DONE;
        }
        if (source.startsWith("!!")) {
            // Both paths are on the other node, so the copy is made there.
            remote.run(call);
            return Reply.DONE;
        }
        return copy(
                Selection.of(FileCommands.path(source, call.variables()), home), forPeer(target, call), call, nodes);
    }

    private Reply copy(Selection files, String target, Invocation call, List<Address> nodes) {
        Request request = call.request();
        Options options = options(call);
        boolean subset = options.flag("subset", false);
        Failures failures = new Failures();
        for (Address node : nodes) {
            PeerCall put =
                    peerCall(node, PUT, call, out -> FileStream.send(files, open(out, target), request.cancellation()));
            failures.attempt(
                    "copy to " + node, () -> naming(node, () -> peers.call(put, (headers, body) -> body.read())));
        }
        if (subset && failures.someButNotAll()) {
            return new Reply.Text(failures.describe());
        }
        failures.throwIfAny();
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
        String path = FileCommands.path(target, call.variables());
        home.confine(path);
        Address node = nodes.get(0);
        PeerCall get = peerCall(node, FETCH, call, out -> open(out, source).flush());
        naming(
                node,
                () -> peers.call(get, (headers, body) -> {
                    DataInputStream in = new DataInputStream(body);
                    FileStream.readVersion(in);
                    FileStream.receive(in, path, home);
                    return in.read();
                }));
    }

    @Override
    public List<Route> routes() {
        return List.of(Route.peer(PUT, Right.WRITER), Route.peer(FETCH, Right.WRITER));
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(exchange.body()));
        FileStream.readVersion(in);
        String path = Words.value(in.readUTF(), variables);
        if (exchange.path().equals(PUT)) {
            FileStream.receive(in, path, home);
        } else {
            Selection files = Selection.of(path, home);
            DataOutputStream out = new DataOutputStream(exchange.output().open("application/octet-stream", Map.of()));
            FileStream.writeVersion(out);
            FileStream.send(files, out, exchange.cancellation());
        }
    }

    /** Every request opens with the version and the path on the node that it goes to. */
    private static DataOutputStream open(OutputStream stream, String path) throws IOException {
        DataOutputStream out = new DataOutputStream(stream);
        FileStream.writeVersion(out);
        out.writeUTF(path);
        return out;
    }

    /** A {@code !!key} is left for the other node. Anything else is resolved here, and travels as plain text. */
    private static String forPeer(String word, Invocation call) {
        String bare = Words.unquote(word);
        return bare.startsWith("!!") ? bare : Words.quote(FileCommands.path(word, call.variables()));
    }

    private static PeerCall peerCall(Address node, String path, Invocation call, PeerCall.Content content) {
        return PeerCalls.of(call, node, path, content, DEFAULT_TIMEOUT);
    }

    private static Options options(Invocation call) {
        return Options.saved(call.request().headers(), call.variables());
    }

    private static void naming(Address node, Failures.Attempt attempt) throws IOException {
        try {
            attempt.run();
        } catch (TarnException failure) {
            throw failure.getMessage().contains(node.toString())
                    ? failure
                    : new TarnException(failure.code(), "Transfer with " + node + ": " + failure.getMessage(), failure);
        }
    }
}
