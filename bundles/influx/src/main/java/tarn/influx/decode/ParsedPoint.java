package tarn.influx.decode;

import java.util.Arrays;
import tarn.api.decode.ValueKind;

/** Where the parts of one point lie in the text. One instance serves all the points of a body. */
final class ParsedPoint {
    /** A tag or a field. A string's span leaves out its quotes, and an integer's its suffix. */
    static final class TagOrField {
        int keyStart;
        int keyEnd;
        int valueStart;
        int valueEnd;
        ValueKind kind = ValueKind.TEXT;
        boolean escaped;
    }

    int measurementStart;
    int measurementEnd;

    /** The tags, and then the fields. */
    TagOrField[] pairs = new TagOrField[0];

    int pairCount;
    int tagCount;
    boolean hasTime;
    long micros;

    TagOrField addPair() {
        if (pairCount == pairs.length) {
            pairs = Arrays.copyOf(pairs, 2 * pairCount + 8);
            Arrays.setAll(pairs, i -> i < pairCount ? pairs[i] : new TagOrField());
        }
        return pairs[pairCount++];
    }
}
