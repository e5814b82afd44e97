package tarn.ha.protocol;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/**
 * The body of a request for the next rows of one table and origin.
 *
 * @param after the last {@code row_id} that the caller holds
 * @param sinceMicros the earliest load time of the rows that it wants
 */
public record PullRequest(ReplicatedTable table, int origin, long after, long sinceMicros) {
    void write(DataOutputStream out) throws IOException {
        table.write(out);
        out.writeInt(origin);
        out.writeLong(after);
        out.writeLong(sinceMicros);
    }

    public static PullRequest read(DataInputStream in) throws IOException {
        return new PullRequest(ReplicatedTable.read(in), in.readInt(), in.readLong(), in.readLong());
    }
}
