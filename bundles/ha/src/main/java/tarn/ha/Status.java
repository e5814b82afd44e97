package tarn.ha;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tarn.api.store.Drop;

/**
 * A member's answer to a replica that asks how it stands.
 *
 * @param holdings without the rows of commits that are still being pushed
 * @param databases those that are connected, with their type and layout
 * @param unavailable the connected databases that could not be read just now
 * @param pushing whether its replies wait for the asker's copy
 * @param consuming whether it fetches what it lacks
 * @param since the earliest load time of the rows that it wants
 * @param reachesAsker whether its own calls to the asker get through, so that it can fetch
 * @param lost how far it had acknowledged the tables whose last rows it has lost
 */
record Status(
        Map<TableKey, Map<Integer, Long>> holdings,
        Map<String, String> databases,
        Set<String> unavailable,
        List<Drop> drops,
        boolean pushing,
        boolean consuming,
        long since,
        boolean reachesAsker,
        Map<TableKey, Map<Integer, Long>> lost) {

    /** Whether it gets the rows that it lacks only if they are sent to it. */
    boolean needsSupply() {
        return !consuming || !reachesAsker;
    }

    void write(DataOutputStream out) throws IOException {
        Wire.writeHoldings(out, holdings);
        Wire.writeList(out, databases.entrySet(), database -> {
            Wire.writeText(out, database.getKey());
            Wire.writeText(out, database.getValue());
        });
        Wire.writeList(out, unavailable, name -> Wire.writeText(out, name));
        Wire.writeDrops(out, drops);
        out.writeBoolean(pushing);
        out.writeBoolean(consuming);
        out.writeLong(since);
        out.writeBoolean(reachesAsker);
        out.writeBoolean(!lost.isEmpty());
        if (!lost.isEmpty()) {
            Wire.writeHoldings(out, lost);
        }
    }

    static Status read(DataInputStream in) throws IOException {
        return new Status(
                Wire.readHoldings(in),
                Wire.readMap(in, () -> Wire.readText(in), () -> Wire.readText(in)),
                Set.copyOf(Wire.readList(in, () -> Wire.readText(in))),
                Wire.readDrops(in),
                in.readBoolean(),
                in.readBoolean(),
                in.readLong(),
                in.read() != 0,
                in.read() > 0 ? Wire.readHoldings(in) : Map.of());
    }
}
