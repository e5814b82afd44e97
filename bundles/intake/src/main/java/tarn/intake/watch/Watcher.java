package tarn.intake.watch;

import java.io.IOException;
import java.time.Duration;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.wiring.Switchboard;
import tarn.intake.body.Scratch;
import tarn.intake.refusal.ErrorDirectory;
import tarn.kit.Worker;

/** The thread that looks into the watch directories. */
public final class Watcher implements AutoCloseable {
    private static final Duration LONGEST_REST = Duration.ofMillis(200);

    private final Switchboard switchboard;
    private final Home home;
    private final DataWatch data;
    private final BlobWatch blobs;
    private final Duration rest;
    private final Worker worker = new Worker("watch", this::step);
    private boolean begun;

    public Watcher(
            Launch launch,
            Switchboard switchboard,
            Home home,
            FileLoader loader,
            ErrorDirectory errors,
            ErrorLog errorLog) {
        Duration settle = Duration.ofMillis(Math.max(1, launch.number("watch.settle.millis", 200)));
        this.switchboard = switchboard;
        this.home = home;
        this.data = new DataWatch(home, loader, errors, errorLog, settle, Linger.of(launch));
        this.blobs = new BlobWatch(home, settle);
        this.rest = settle.compareTo(LONGEST_REST) < 0 ? settle : LONGEST_REST;
    }

    public void start() {
        worker.start();
    }

    private Duration step() throws IOException, InterruptedException {
        if (!begun) {
            switchboard.awaitStart();
            Scratch.sweep(home);
            begun = true;
        }
        try {
            data.poll(worker::closed);
        } finally {
            blobs.poll();
        }
        return rest;
    }

    @Override
    public void close() {
        worker.close();
    }
}
