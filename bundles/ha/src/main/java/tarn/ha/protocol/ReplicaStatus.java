package tarn.ha.protocol;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tarn.api.store.DropRecord;

/**
 * A member's reply to a status probe.
 *
 * @param highWaterMarks without the rows of commits that are still being pushed
 * @param databases the connected databases, with their type and layout
 * @param unavailable the connected databases that could not be read
 * @param pushing whether it pushes each commit to the caller before acknowledging it
 * @param consuming whether it pulls the rows that it lacks
 * @param sinceMicros the earliest load time of the rows that it wants
 * @param reachesCaller whether its own calls to the caller succeed, so that it can pull
 * @param lost for each table whose last rows it has lost, the high-water marks that it had acknowledged
 * @param timeColumns the time column of each table that records one
 */
public record ReplicaStatus(
        Map<ReplicatedTable, Map<Integer, Long>> highWaterMarks,
        Map<String, String> databases,
        Set<String> unavailable,
        List<DropRecord> drops,
        boolean pushing,
        boolean consuming,
        long sinceMicros,
        boolean reachesCaller,
        Map<ReplicatedTable, Map<Integer, Long>> lost,
        Map<ReplicatedTable, String> timeColumns) {

    /** Whether missing rows must be pushed to this member, because it cannot or does not pull them. */
    public boolean needsPush() {
        return !consuming || !reachesCaller;
    }

    public void write(DataOutputStream out) throws IOException {
        ReplicationCodec.writeHighWaterMarks(out, highWaterMarks);
        ReplicationCodec.writeTextMap(out, databases);
        ReplicationCodec.writeList(out, unavailable, name -> ReplicationCodec.writeText(out, name));
        ReplicationCodec.writeDrops(out, drops);
        out.writeBoolean(pushing);
        out.writeBoolean(consuming);
        out.writeLong(sinceMicros);
        out.writeBoolean(reachesCaller);
        out.writeBoolean(!lost.isEmpty());
        if (!lost.isEmpty()) {
            ReplicationCodec.writeHighWaterMarks(out, lost);
        }
        if (!timeColumns.isEmpty()) {
            out.writeBoolean(true);
            ReplicationCodec.writeMap(
                    out, timeColumns, table -> table.write(out), column -> ReplicationCodec.writeText(out, column));
        }
    }

    public static ReplicaStatus read(DataInputStream in) throws IOException {
        return new ReplicaStatus(
                ReplicationCodec.readHighWaterMarks(in),
                ReplicationCodec.readTextMap(in),
                Set.copyOf(ReplicationCodec.readList(in, () -> ReplicationCodec.readText(in))),
                ReplicationCodec.readDrops(in),
                in.readBoolean(),
                in.readBoolean(),
                in.readLong(),
                // Older peers end the message before these fields, where read() returns -1.
                in.read() != 0,
                in.read() > 0 ? ReplicationCodec.readHighWaterMarks(in) : Map.of(),
                in.read() > 0
                        ? ReplicationCodec.readMap(
                                in, () -> ReplicatedTable.read(in), () -> ReplicationCodec.readText(in))
                        : Map.of());
    }
}
