package tarn.ha;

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
import tarn.kit.DurableFiles;

/**
 * What each replica was last known to hold, and when it was last heard. It is on disk, so that a restart forgets neither
 * what is committed nor what is missing.
 */
final class Memory {
    /** While a replica answers and nothing changes, the time that it was heard is saved this often. */
    private static final long HEARD_PRECISION_MICROS = 10 * Timestamps.MINUTE;

    private final Path file;
    private Map<Integer, Long> heardMicros = Map.of();
    private Map<Integer, Map<TableKey, Map<Integer, Long>>> byMember = Map.of();

    Memory(Home home) {
        file = home.directory(WorkDirectory.DATABASES).resolve("replicas.state");
        if (Files.exists(file)) {
            try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
                Wire.readVersion(in, file.toString());
                byMember = Wire.readMap(in, in::readInt, () -> Wire.readHoldings(in));
                heardMicros = in.available() > 0 ? Wire.readMap(in, in::readInt, in::readLong) : Map.of();
            } catch (IOException damaged) {
                LoggerFactory.getLogger(Memory.class)
                        .warn("Cannot read {}, so the replicas will be asked afresh", file, damaged);
            }
        }
    }

    synchronized Map<TableKey, Map<Integer, Long>> recall(int member) {
        return byMember.getOrDefault(member, Map.of());
    }

    synchronized long lastHeardMicros(int member) {
        return heardMicros.getOrDefault(member, UnheardMember.NEVER);
    }

    private boolean heardSinceSaved(Replica replica) {
        long unsaved = Math.abs(
                replica.lastHeardMicros() - lastHeardMicros(replica.member().id()));
        return unsaved > (replica.silent() ? Timestamps.SECOND : HEARD_PRECISION_MICROS);
    }

    synchronized void save(List<Replica> replicas) throws IOException {
        Map<Integer, Map<TableKey, Map<Integer, Long>>> now = new HashMap<>();
        replicas.forEach(replica -> now.put(replica.member().id(), Map.copyOf(replica.holdings())));
        if (now.isEmpty() || (now.equals(byMember) && replicas.stream().noneMatch(this::heardSinceSaved))) {
            return;
        }
        Map<Integer, Long> heard = new HashMap<>();
        replicas.forEach(replica -> heard.put(replica.member().id(), replica.lastHeardMicros()));
        DurableFiles.write(file, stream -> {
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(stream));
            Wire.writeVersion(out);
            Wire.writeList(out, now.entrySet(), member -> {
                out.writeInt(member.getKey());
                Wire.writeHoldings(out, member.getValue());
            });
            Wire.writeList(out, heard.entrySet(), member -> {
                out.writeInt(member.getKey());
                out.writeLong(member.getValue());
            });
            out.flush();
        });
        byMember = now;
        heardMicros = heard;
    }
}
