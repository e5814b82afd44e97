package tarn.intake.watch;

import java.io.IOException;
import java.time.Duration;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.wiring.Switchboard;
import tarn.intake.append.AppendedFiles;
import tarn.intake.body.IntakeTempFiles;
import tarn.intake.decode.Decoders;
import tarn.intake.rejection.ErrorDirectory;
import tarn.kit.Worker;

/** The thread that polls the watch directories. */
public final class DirectoryWatcher implements AutoCloseable {
    private static final Duration MAX_POLL_INTERVAL = Duration.ofMillis(200);

    private final Switchboard switchboard;
    private final Home home;
    private final WatchDirectoryPoller dataPoller;
    private final BlobDirectoryPoller blobPoller;
    private final Duration pollInterval;
    private final Worker worker = new Worker("watch", this::poll);
    private boolean initialised;

    public DirectoryWatcher(
            Launch launch,
            Switchboard switchboard,
            Home home,
            Decoders decoders,
            WatchedFileLoader loader,
            ErrorDirectory errors,
            ErrorLog errorLog) {
        Duration settle = Duration.ofMillis(Math.max(1, launch.number("watch.settle.millis", 200)));
        WatchedFiles files = new WatchedFiles(decoders, loader, errors, errorLog);
        AppendedFiles appended = new AppendedFiles(home, Duration.ofMillis(launch.number("watch.line.millis", 4_000)));
        this.switchboard = switchboard;
        this.home = home;
        this.dataPoller =
                new WatchDirectoryPoller(home, files, appended, errorLog, settle, LoadedFileRetention.of(launch));
        this.blobPoller = new BlobDirectoryPoller(home, settle);
        this.pollInterval = settle.compareTo(MAX_POLL_INTERVAL) < 0 ? settle : MAX_POLL_INTERVAL;
    }

    public void start() {
        worker.start();
    }

    private Duration poll() throws IOException, InterruptedException {
        if (!initialised) {
            switchboard.awaitStart();
            IntakeTempFiles.deleteStale(home);
            initialised = true;
        }
        try {
            dataPoller.poll(worker::closed);
        } finally {
            blobPoller.poll();
        }
        return pollInterval;
    }

    @Override
    public void close() {
        worker.close();
    }
}
