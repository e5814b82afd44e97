package tarn.intake.rows;

/** The normalised database and table that rows go to, and the data source that they are registered under. */
public record TargetTable(String dbms, String table, String source) {
    @Override
    public String toString() {
        return dbms + "." + table;
    }
}
