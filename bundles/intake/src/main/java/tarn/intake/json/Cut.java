package tarn.intake.json;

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
import tarn.api.load.Body;
import tarn.intake.body.CountedInput;

/**
 * A place in a body that looks like the gap between two rows. It may really lie inside a text or a nested array, which
 * only reading up to it shows.
 *
 * @param end the offset just past the row before
 * @param start the offset of the row after
 * @param inArray whether a comma lies between them
 */
record Cut(long end, long start, boolean inArray) {
    private static final Pattern GAP = Pattern.compile("\\}[ \t\r\n]*+(,)?+[ \t\r\n]*+(\\{)[ \t\r\n]*+\"");
    private static final int SEARCHED_BYTES = 8 << 10;

    /** The cuts that divide a body into about so many pieces, or fewer where its rows are long. */
    static List<Cut> find(Body body, int pieces) throws IOException {
        List<Cut> cuts = new ArrayList<>();
        long step = body.size() / pieces;
        try (InputStream in = body.open()) {
            in.skipNBytes(SEARCHED_BYTES);
            for (int piece = 1; piece < pieces; piece++) {
                in.skipNBytes(step - SEARCHED_BYTES);
                Matcher gap = GAP.matcher(new String(in.readNBytes(SEARCHED_BYTES), StandardCharsets.ISO_8859_1));
                if (gap.find()) {
                    long from = piece * step;
                    cuts.add(new Cut(from + gap.start() + 1, from + gap.start(2), gap.group(1) != null));
                }
            }
        }
        return cuts;
    }

    /** The bytes between two cuts as a body of their own. Without the second, they run to the end. */
    static InputStream piece(Body body, Cut from, @Nullable Cut to) throws IOException {
        InputStream in = body.open();
        in.skipNBytes(from.start);
        return new SequenceInputStream(Collections.enumeration(List.of(
                bracket("[", from),
                new CountedInput(in, (to == null ? body.size() : to.end) - from.start),
                bracket("]", to))));
    }

    private static InputStream bracket(String bracket, @Nullable Cut at) {
        return new ByteArrayInputStream((at != null && at.inArray ? bracket : "").getBytes(StandardCharsets.US_ASCII));
    }
}
