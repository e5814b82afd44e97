package tarn.ha;

/** A table, by database and name. */
record TableKey(String dbms, String table) implements Comparable<TableKey> {
    @Override
    public int compareTo(TableKey other) {
        return toString().compareTo(other.toString());
    }

    @Override
    public String toString() {
        return dbms + "." + table;
    }
}
