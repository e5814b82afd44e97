package tarn.api.store;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;

/**
 * Rows for one table, which is created or grown to the schema first.
 *
 * @param schema holds at least the blocks' columns, system ones included, and is merged into the stored one
 * @param receipts stored with the rows, replacing any earlier ones of the same batches
 * @param partitioning a hint: the time ranges that are likely to be deleted whole
 * @param overridesProperties whether the schema's time column, or its having none, and its companions replace the
 *     stored ones, as when replicas settle a difference
 * @param edit applied in the same transaction, once the table has the schema
 */
public record Write(
        String table,
        Schema schema,
        Rows rows,
        List<Receipt> receipts,
        @Nullable Partitioning partitioning,
        boolean overridesProperties,
        RowEdit edit) {
    public Write(String table, Schema schema, Rows rows, List<Receipt> receipts, @Nullable Partitioning partitioning) {
        this(table, schema, rows, receipts, partitioning, false, RowEdit.NONE);
    }

    /** A write of no rows that overrides a table's properties. */
    public static Write ofProperties(String table, TableProperties properties) {
        return new Write(
                table,
                Schema.EMPTY.withProperties(properties),
                Rows.of(List.of()),
                List.of(),
                null,
                true,
                RowEdit.NONE);
    }

    public Write withRows(Schema newSchema, Rows newRows) {
        return new Write(table, newSchema, newRows, receipts, partitioning, overridesProperties, edit);
    }

    /** This write without what was decided for a table of an earlier generation. */
    public Write inGeneration(int generation) {
        return generation <= schema.properties().generation() ? this : withRows(schema.inGeneration(generation), rows);
    }

    public Write withReceipts(List<Receipt> replacement) {
        return new Write(table, schema, rows, replacement, partitioning, overridesProperties, edit);
    }

    public Write withEdit(RowEdit replacement) {
        return new Write(table, schema, rows, receipts, partitioning, overridesProperties, replacement);
    }

    /** The table's schema after this write. A new table's stored schema is empty. */
    public Schema applyTo(Schema stored) {
        if (stored.equals(schema)) {
            return stored;
        }
        Schema merged = stored.merge(schema);
        if (!overridesProperties) {
            return merged;
        }
        TableProperties own = schema.under(merged).properties();
        return merged.withProperties(own.merge(merged.properties()).withTimeColumnOf(own));
    }
}
