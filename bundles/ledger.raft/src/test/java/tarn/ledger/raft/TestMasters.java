package tarn.ledger.raft;

import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.ratis.util.FileUtils;
import org.awaitility.core.ConditionFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.LedgerCompactor;
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;
import tarn.api.ledger.LedgerSyncProtocol.SyncRequest;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.api.node.Launch;
import tarn.kit.Worker;

/** Real Ratis servers on disk, numbered from 1, whose peer calls are method calls. */
final class TestMasters implements PeerClient, AutoCloseable {
    /** A change is "key=value", and only each key's last one matters. */
    static final LedgerCompactor LAST_OF_EACH_KEY = entries -> List.copyOf(entries.stream()
            .map(LogEntry::change)
            .collect(Collectors.toMap(change -> change.split("=", 2)[0], change -> change, (older, newer) -> newer))
            .values());

    private final Map<Integer, RunningMaster> running = new ConcurrentHashMap<>();
    private final Set<Integer> previousRelease = ConcurrentHashMap.newKeySet();
    private final Path root;
    private final int count;

    /** Ratis logs every step, which a node does not show either. Held, since the level goes with the logger. */
    private static final Logger RATIS = Logger.getLogger("org.apache.ratis");

    private record RunningMaster(RaftSupervisor supervisor, Worker worker) {}

    TestMasters(Path root, int count) {
        RATIS.setLevel(Level.WARNING);
        this.root = root;
        this.count = count;
    }

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(20))
                .ignoreException(TarnException.class);
    }

    Path directory(int master) {
        return root.resolve("master" + master);
    }

    void start(int... masters) throws IOException {
        String all = IntStream.rangeClosed(1, count)
                .mapToObj(port -> "127.0.0.1:" + port)
                .collect(Collectors.joining(","));
        for (int master : masters) {
            Launch launch = new Launch(Map.of("tarn.master", all, "tarn.port", Integer.toString(master))::get);
            RaftSupervisor supervisor = new RaftSupervisor(
                    new MasterGroup(launch, false), directory(master), this, LAST_OF_EACH_KEY, () -> {});
            Worker worker = new Worker("master" + master, () -> {
                supervisor.supervise();
                return Duration.ofMillis(20);
            });
            running.put(master, new RunningMaster(supervisor, worker));
            worker.start();
        }
    }

    void stop(int... masters) throws IOException {
        for (int master : masters) {
            RunningMaster stopped = running.remove(master);
            if (stopped != null) {
                stopped.worker().close();
                stopped.supervisor().close();
            }
        }
    }

    /** Makes a master that is not running answer as version 0.2 does. */
    void runPreviousRelease(int master) {
        previousRelease.add(master);
    }

    void wipe(int master) throws IOException {
        stop(master);
        FileUtils.deleteFully(directory(master));
    }

    static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> paths = Files.walk(from)) {
            for (Path path : paths.toList()) {
                Files.copy(path, to.resolve(from.relativize(path).toString()));
            }
        }
    }

    List<Path> files(int master) throws IOException {
        try (Stream<Path> paths = Files.walk(directory(master))) {
            return paths.filter(Files::isRegularFile).toList();
        } catch (UncheckedIOException purgedMeanwhile) {
            return files(master);
        }
    }

    List<String> problems(int master) {
        return Optional.ofNullable(running.get(master))
                .orElseThrow()
                .supervisor()
                .problems();
    }

    RaftReplica replica(int master) {
        return Optional.ofNullable(running.get(master))
                .flatMap(found -> found.supervisor().replica())
                .orElseThrow(() -> new TarnException(ErrorCode.UNREACHABLE, "Cannot reach master " + master + "."));
    }

    int leader() {
        return eventually()
                .until(
                        () -> running.keySet().stream()
                                .filter(master -> replica(master).isLeader())
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    void commit(String... changes) {
        List<LogEntry> entries = Stream.of(changes)
                .map(change -> new LogEntry(UUID.randomUUID().toString(), change))
                .toList();
        eventually().untilAsserted(() -> replica(leader()).serveSync(new SyncRequest(1, 0, "", "", "", entries)));
    }

    /** The changes that a master holds, whether or not it leads. */
    List<String> changes(int master) {
        List<String> changes = new ArrayList<>();
        replica(master)
                .log()
                .content()
                .entries()
                .forEach(marked -> changes.add(marked.entry().change()));
        return changes;
    }

    @Override
    public <T> T call(PeerCall call, ResponseReader<T> reader) {
        if (previousRelease.contains(call.to().port())) {
            throw new TarnException(ErrorCode.BAD_SYNTAX, "No such path");
        }
        try {
            ByteArrayOutputStream body = new ByteArrayOutputStream();
            call.bodyWriter().writeTo(body);
            byte[] reply = replica(call.to().port())
                    .receiver()
                    .receive(
                            call.path(),
                            call.headers().getOrDefault(RaftReceiver.LEADER_LOG, ""),
                            new ByteArrayInputStream(body.toByteArray()))
                    .toByteArray();
            return reader.read(Map.of(), new ByteArrayInputStream(reply));
        } catch (IOException | RuntimeException failure) {
            throw TarnException.of("call " + call.to(), failure);
        }
    }

    @Override
    public void close() throws IOException {
        stop(1, 2, 3);
    }
}
