package tarn.query.engine.task;

import java.time.Duration;
import java.util.Map;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.api.query.ScanReport;
import tarn.columns.codec.BlockCodec;
import tarn.columns.memory.QueryMemoryScope;

/** Runs a task on a peer's {@link FragmentTaskServer}, and pushes the blocks of its reply to a sink. */
public final class RemoteTaskRunner {

    private final PeerClient peerClient;
    private final PeerTimeoutTracker peerTimeouts;

    public RemoteTaskRunner(PeerClient peerClient, PeerTimeoutTracker peerTimeouts) {
        this.peerClient = peerClient;
        this.peerTimeouts = peerTimeouts;
    }

    public FragmentTaskResult run(
            FragmentTask task, Caller caller, Duration timeout, Cancellation cancellation, BlockSink sink) {
        byte[] body = FragmentTaskCodec.encode(task);
        var call = new PeerCall(
                task.address(),
                FragmentTaskServer.ROUTE.path(),
                caller,
                QueryMemoryScope.current().isAnswering() ? Map.of(FragmentTaskServer.ANSWERING, "true") : Map.of(),
                out -> out.write(body),
                timeout,
                cancellation);
        return peerTimeouts.track(
                task.address(),
                () -> peerClient.call(
                        call,
                        (headers, in) -> BlockCodec.readAll(in, sink)
                                ? TaskTrailerCodec.read(in)
                                : FragmentTaskResult.of(ScanReport.NONE)));
    }
}
