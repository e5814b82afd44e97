package tarn.api.load;

import java.util.List;
import java.util.Map;
import tarn.api.data.Column;

/**
 * What loading a body would do.
 *
 * @param rejected the bad rows of all tables, and the lines that belong to none
 * @param errors the reasons for the first few of them
 */
public record LoadPreview(List<TablePreview> tables, long rejected, List<String> errors) {
    /**
     * One table's share of the body.
     *
     * @param columns those that the body fills, with the types that they would have
     * @param keptAsText how many values would go to each companion column
     */
    public record TablePreview(
            String dbms,
            String table,
            boolean isNew,
            String timeColumn,
            List<Column> columns,
            long rows,
            long rejected,
            Map<String, Long> keptAsText) {}

    public long rows() {
        return tables.stream().mapToLong(TablePreview::rows).sum();
    }
}
