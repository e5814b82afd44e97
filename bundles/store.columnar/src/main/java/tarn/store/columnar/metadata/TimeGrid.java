package tarn.store.columnar.metadata;

import static tarn.columns.time.Timestamps.DAY;
import static tarn.columns.time.Timestamps.MINUTE;
import static tarn.columns.time.Timestamps.SECOND;

import java.util.List;
import java.util.stream.LongStream;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;

/** The time boundaries on which chunks and their slices are aligned. */
public final class TimeGrid {
    /** Cell widths, finest first. Each divides the next, and common query buckets are multiples of them. */
    public static final List<Long> WIDTHS = LongStream.concat(
                    LongStream.concat(
                            LongStream.of(1, 5, 10, 30).map(seconds -> seconds * SECOND),
                            LongStream.of(1, 5, 15, 60, 180, 360, 720).map(minutes -> minutes * MINUTE)),
                    LongStream.iterate(DAY, width -> width < 5_000 * DAY, width -> 4 * width))
            .boxed()
            .toList();

    private static final Column TIMESTAMP = new Column("timestamp", ColumnType.TIMESTAMP);

    private TimeGrid() {}

    /** Chooses the column that a table's queries are most likely to filter and group by. */
    public static String timeColumn(Schema schema) {
        if (schema.columns().contains(TIMESTAMP)) {
            return TIMESTAMP.name();
        }
        return schema.columns().stream()
                .filter(column -> column.type() == ColumnType.TIMESTAMP && !column.equals(Column.INSERT_TIMESTAMP))
                .findFirst()
                .orElse(Column.INSERT_TIMESTAMP)
                .name();
    }
}
