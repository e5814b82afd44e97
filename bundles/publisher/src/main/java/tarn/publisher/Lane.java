package tarn.publisher;

import org.jspecify.annotations.Nullable;

/**
 * The batches of one table that wait for one target.
 *
 * @param target null while none has been chosen
 */
record Lane(String dbms, String table, @Nullable Target target) {
    static Lane read(String dbms, String table, String target) {
        return new Lane(dbms, table, target.isEmpty() ? null : Target.parse(target));
    }

    Lane to(@Nullable Target other) {
        return new Lane(dbms, table, other);
    }

    String tableName() {
        return dbms + "." + table;
    }

    String targetText() {
        return target == null ? "" : target.toString();
    }
}
