package tarn.intake.decode;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.api.load.BufferedBody;
import tarn.intake.body.BoundedCountingInputStream;

/**
 * A position in a body that looks like the boundary between two rows. It may really lie inside a string or a nested
 * array; only parsing up to it can tell.
 *
 * @param end the offset just past the row before
 * @param start the offset of the row after
 * @param inArray whether a comma lies between them
 */
record SplitPoint(long end, long start, boolean inArray) {
    private static final Pattern ROW_BOUNDARY = Pattern.compile("\\}[ \t\r\n]*+(,)?+[ \t\r\n]*+(\\{)[ \t\r\n]*+\"");
    private static final int SEARCH_WINDOW_BYTES = 8 << 10;

    /** The points that divide a body into about {@code splitCount} splits, or fewer if its rows are long. */
    static List<SplitPoint> find(BufferedBody body, int splitCount) throws IOException {
        List<SplitPoint> points = new ArrayList<>();
        long step = body.size() / splitCount;
        try (InputStream in = body.open()) {
            in.skipNBytes(SEARCH_WINDOW_BYTES);
            for (int split = 1; split < splitCount; split++) {
                in.skipNBytes(step - SEARCH_WINDOW_BYTES);
                Matcher boundary = ROW_BOUNDARY.matcher(
                        new String(in.readNBytes(SEARCH_WINDOW_BYTES), StandardCharsets.ISO_8859_1));
                if (boundary.find()) {
                    long from = split * step;
                    points.add(new SplitPoint(
                            from + boundary.start() + 1, from + boundary.start(2), boundary.group(1) != null));
                }
            }
        }
        return points;
    }

    /**
     * Opens the bytes between two points as a JSON document of their own. If {@code to} is null, they run to the end.
     */
    static InputStream openSplit(BufferedBody body, SplitPoint from, @Nullable SplitPoint to) throws IOException {
        InputStream in = body.open();
        in.skipNBytes(from.start);
        return new SequenceInputStream(Collections.enumeration(List.of(
                bracket("[", from),
                new BoundedCountingInputStream(in, (to == null ? body.size() : to.end) - from.start),
                bracket("]", to))));
    }

    private static InputStream bracket(String bracket, @Nullable SplitPoint point) {
        return new ByteArrayInputStream(
                (point != null && point.inArray ? bracket : "").getBytes(StandardCharsets.US_ASCII));
    }
}
