package tarn.publisher.spool;

import org.jspecify.annotations.Nullable;

/**
 * Identifies a queue in the spool: the batches of one table that wait for one target.
 *
 * @param target null while none has been chosen
 */
public record SpoolQueueKey(
        String dbms, String table, @Nullable DeliveryTarget target) {
    static SpoolQueueKey parse(String dbms, String table, String target) {
        return new SpoolQueueKey(dbms, table, target.isEmpty() ? null : DeliveryTarget.parse(target));
    }

    public SpoolQueueKey withTarget(@Nullable DeliveryTarget other) {
        return new SpoolQueueKey(dbms, table, other);
    }

    public String tableName() {
        return dbms + "." + table;
    }

    public String targetText() {
        return target == null ? "" : target.toString();
    }
}
