package tarn.store.columnar.metadata;

import static tarn.columns.time.Timestamps.DAY;
import static tarn.columns.time.Timestamps.MINUTE;
import static tarn.columns.time.Timestamps.SECOND;

import java.util.List;
import java.util.stream.LongStream;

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

    private TimeGrid() {}
}
