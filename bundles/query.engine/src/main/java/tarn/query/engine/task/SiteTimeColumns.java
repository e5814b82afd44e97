package tarn.query.engine.task;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import tarn.api.data.ColumnHistory;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Finds the time column that the tables of a query have in common, from what each site has stored. */
public final class SiteTimeColumns {
    private final List<StoredTable> tables = new ArrayList<>();

    private record StoredTable(String site, QualifiedTableName table, Schema schema) {}

    /** Whether a stored table's rows belong in the order of some column. */
    static boolean canGoBy(Schema stored, String timeColumn) {
        if (stored.timeColumn().equals(timeColumn)) {
            return true;
        }
        // A table of 0.2.0 has no time until its first row with a timestamp, which another site may have had.
        return !stored.hasFixedTimeColumn()
                || (stored.properties().timeColumn().isEmpty()
                        && timeColumn.equals(Schema.TIMESTAMP)
                        && stored.find(timeColumn).isEmpty());
    }

    public void add(String site, QualifiedTableName table, Schema stored) {
        tables.add(new StoredTable(site, table, stored));
    }

    /**
     * Empty if no site has been added. Fails if they disagree.
     *
     * @param histories the alterations of each table, which a site will have by the time that it answers
     */
    public Optional<String> agreed(Function<QualifiedTableName, ColumnHistory> histories) {
        Map<String, Schema> schemas = new LinkedHashMap<>();
        for (StoredTable stored : tables) {
            schemas.put(
                    stored.table() + " at " + stored.site(), stored.schema().under(histories.apply(stored.table())));
        }
        Optional<String> agreed = schemas.values().stream()
                .map(Schema::timeColumn)
                .filter(candidate -> schemas.values().stream().allMatch(stored -> canGoBy(stored, candidate)))
                .findFirst();
        if (agreed.isEmpty() && !schemas.isEmpty()) {
            String sites = schemas.entrySet().stream()
                    .map(site -> "'" + site.getValue().timeColumn() + "' for " + site.getKey())
                    .collect(Collectors.joining(", "));
            throw new TarnException(
                    ErrorCode.SQL_FAILURE,
                    "The query needs one time column, but it is " + sites
                            + ". Query them separately, name a column in ORDER BY with LIMIT 1, or choose one for all with"
                            + " ALTER TABLE … SET (time_column = …).");
        }
        return agreed;
    }
}
