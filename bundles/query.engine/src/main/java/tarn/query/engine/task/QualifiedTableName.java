package tarn.query.engine.task;

import tarn.kit.schema.IdentifierRules;

/** A table and its database. */
public record QualifiedTableName(String dbms, String table) {
    /** Reads {@code table} or {@code dbms.table}. */
    public static QualifiedTableName parse(String text, String defaultDbms) {
        int dot = text.indexOf('.');
        return new QualifiedTableName(
                dot < 0 ? defaultDbms : IdentifierRules.database(text.substring(0, dot)),
                IdentifierRules.table(text.substring(dot + 1)));
    }

    @Override
    public String toString() {
        return dbms + "." + table;
    }
}
