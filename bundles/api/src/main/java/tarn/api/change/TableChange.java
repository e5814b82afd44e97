package tarn.api.change;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.store.RowEdit;

/**
 * A change to one cluster's copy of a table.
 *
 * @param id lets {@link TableChanges#applied} find the change; null for none
 * @param schema the table's schema as the change read it, with any columns, settings and alterations that it adds
 * @param edit all its blocks of values have the same columns
 */
public record TableChange(@Nullable String id, Schema schema, RowEdit edit) {}
