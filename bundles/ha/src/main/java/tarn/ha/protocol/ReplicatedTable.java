package tarn.ha.protocol;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/** A table, by database and name. */
public record ReplicatedTable(String dbms, String table) implements Comparable<ReplicatedTable> {
    void write(DataOutputStream out) throws IOException {
        ReplicationCodec.writeText(out, dbms);
        ReplicationCodec.writeText(out, table);
    }

    static ReplicatedTable read(DataInputStream in) throws IOException {
        return new ReplicatedTable(ReplicationCodec.readText(in), ReplicationCodec.readText(in));
    }

    @Override
    public int compareTo(ReplicatedTable other) {
        return toString().compareTo(other.toString());
    }

    @Override
    public String toString() {
        return dbms + "." + table;
    }
}
