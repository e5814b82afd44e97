package tarn.ha.protocol;

/** A table, by database and name. */
public record ReplicatedTable(String dbms, String table) implements Comparable<ReplicatedTable> {
    @Override
    public int compareTo(ReplicatedTable other) {
        return toString().compareTo(other.toString());
    }

    @Override
    public String toString() {
        return dbms + "." + table;
    }
}
