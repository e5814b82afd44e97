package tarn.intake.rows;

/** Where rows go, by normalised names, and the data source that they are registered under. */
public record TargetTable(String dbms, String table, String source) {
    @Override
    public String toString() {
        return dbms + "." + table;
    }
}
