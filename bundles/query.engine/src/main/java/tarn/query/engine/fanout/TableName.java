package tarn.query.engine.fanout;

import tarn.kit.Names;

/** A table and its database. */
public record TableName(String dbms, String table) {
    /** Reads {@code table} or {@code dbms.table}. */
    public static TableName parse(String text, String usualDbms) {
        int dot = text.indexOf('.');
        return new TableName(
                dot < 0 ? usualDbms : Names.database(text.substring(0, dot)), Names.table(text.substring(dot + 1)));
    }

    @Override
    public String toString() {
        return dbms + "." + table;
    }
}
