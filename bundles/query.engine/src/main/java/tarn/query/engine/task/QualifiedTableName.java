package tarn.query.engine.task;

import java.util.Set;
import tarn.kit.schema.IdentifierRules;

/** A table and its database. */
public record QualifiedTableName(String dbms, String table) {
    private static final Set<String> SYSTEM_DATABASES = Set.of("almgm", "blockchain", "system_query");

    /** Reads {@code table} or {@code dbms.table}. */
    public static QualifiedTableName parse(String text, String defaultDbms) {
        int dot = text.indexOf('.');
        return new QualifiedTableName(
                dot < 0 ? defaultDbms : IdentifierRules.database(text.substring(0, dot)),
                IdentifierRules.table(text.substring(dot + 1)));
    }

    /** Each node has its own system databases. They are neither replicated nor published in the ledger. */
    public static boolean isSystemDatabase(String dbms) {
        return SYSTEM_DATABASES.contains(dbms);
    }

    @Override
    public String toString() {
        return dbms + "." + table;
    }
}
