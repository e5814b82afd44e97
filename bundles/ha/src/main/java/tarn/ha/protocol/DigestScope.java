package tarn.ha.protocol;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Map;
import tarn.api.data.Schema;

/** The body of a digest request: the columns to hash, in a table's rows up to the given high-water marks. */
public record DigestScope(ReplicatedTable table, Map<Integer, Long> highWaterMarks, Schema columns) {
    void write(DataOutputStream out) throws IOException {
        ReplicationCodec.writeHighWaterMarks(out, Map.of(table, highWaterMarks));
        ReplicationCodec.writeSchema(out, columns);
    }

    public static DigestScope read(DataInputStream in) throws IOException {
        var only = ReplicationCodec.readHighWaterMarks(in).entrySet().iterator().next();
        return new DigestScope(only.getKey(), only.getValue(), ReplicationCodec.readSchema(in));
    }
}
