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
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.kit.DurableFiles;

/** What each replica was last known to hold, on disk: a restart forgets neither what is committed nor what is missing. */
final class Memory {
    private final Path file;
    private Map<Integer, Map<TableKey, Map<Integer, Long>>> byMember = Map.of();

    Memory(Home home) {
        file = home.directory(WorkDirectory.DATABASES).resolve("replicas.state");
        if (Files.exists(file)) {
            try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
                Wire.readVersion(in, file.toString());
                byMember = Wire.readMap(in, in::readInt, () -> Wire.readHoldings(in));
            } catch (IOException damaged) {
                LoggerFactory.getLogger(Memory.class)
                        .warn("Cannot read {}, so the replicas will be asked afresh", file, damaged);
            }
        }
    }

    synchronized Map<TableKey, Map<Integer, Long>> recall(int member) {
        return byMember.getOrDefault(member, Map.of());
    }

    synchronized void save(List<Replica> replicas) throws IOException {
        Map<Integer, Map<TableKey, Map<Integer, Long>>> now = new HashMap<>();
        replicas.forEach(replica -> now.put(replica.member().id(), Map.copyOf(replica.holdings())));
        if (now.isEmpty() || now.equals(byMember)) {
            return;
        }
        DurableFiles.write(file, stream -> {
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(stream));
            Wire.writeVersion(out);
            Wire.writeList(out, now.entrySet(), member -> {
                out.writeInt(member.getKey());
                Wire.writeHoldings(out, member.getValue());
            });
            out.flush();
        });
        byMember = now;
    }
}
