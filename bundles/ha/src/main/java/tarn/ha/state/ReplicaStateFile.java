package tarn.ha.state;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;
import tarn.api.ledger.UnheardMember;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.columns.time.Timestamps;
import tarn.ha.protocol.ReplicatedTable;
import tarn.ha.protocol.ReplicationCodec;
import tarn.kit.io.DurableFiles;

/**
 * Saves each replica's last known high-water marks and when it was last heard, so that after a restart this node still
 * knows which rows are committed and which it lacks.
 */
public final class ReplicaStateFile {
    /** While a replica answers and nothing changes, the time that it was heard is saved this often. */
    private static final long LAST_HEARD_PRECISION_MICROS = 10 * Timestamps.MINUTE;

    private final Path file;
    private Map<Integer, Long> lastHeardByMember = Map.of();
    private Map<Integer, Map<ReplicatedTable, Map<Integer, Long>>> marksByMember = Map.of();

    public ReplicaStateFile(Home home) {
        file = home.directory(WorkDirectory.DATABASES).resolve("replicas.state");
        if (Files.exists(file)) {
            try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
                ReplicationCodec.readVersion(in, file.toString());
                marksByMember =
                        ReplicationCodec.readMap(in, in::readInt, () -> ReplicationCodec.readHighWaterMarks(in));
                lastHeardByMember =
                        in.available() > 0 ? ReplicationCodec.readMap(in, in::readInt, in::readLong) : Map.of();
            } catch (IOException damaged) {
                LoggerFactory.getLogger(ReplicaStateFile.class)
                        .warn("Cannot read {}, so the replicas will be asked again", file, damaged);
            }
        }
    }

    synchronized Map<ReplicatedTable, Map<Integer, Long>> marksOf(int member) {
        return marksByMember.getOrDefault(member, Map.of());
    }

    synchronized long lastHeardMicros(int member) {
        return lastHeardByMember.getOrDefault(member, UnheardMember.NEVER);
    }

    private boolean isLastHeardStale(RemoteReplica replica) {
        long unsaved = Math.abs(
                replica.lastHeardMicros() - lastHeardMicros(replica.member().id()));
        return unsaved > (replica.isUnreachable() ? Timestamps.SECOND : LAST_HEARD_PRECISION_MICROS);
    }

    public synchronized void save(List<RemoteReplica> replicas) throws IOException {
        Map<Integer, Map<ReplicatedTable, Map<Integer, Long>>> current = new HashMap<>();
        replicas.forEach(replica -> current.put(replica.member().id(), Map.copyOf(replica.highWaterMarks())));
        if (current.isEmpty()
                || (current.equals(marksByMember) && replicas.stream().noneMatch(this::isLastHeardStale))) {
            return;
        }
        Map<Integer, Long> lastHeard = new HashMap<>();
        replicas.forEach(replica -> lastHeard.put(replica.member().id(), replica.lastHeardMicros()));
        DurableFiles.write(file, stream -> {
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(stream));
            ReplicationCodec.writeVersion(out);
            ReplicationCodec.writeMap(
                    out, current, out::writeInt, marks -> ReplicationCodec.writeHighWaterMarks(out, marks));
            ReplicationCodec.writeMap(out, lastHeard, out::writeInt, out::writeLong);
            out.flush();
        });
        marksByMember = current;
        lastHeardByMember = lastHeard;
    }
}
