package tarn.influx.decode;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.decode.CellWriter;
import tarn.api.decode.RowSink;
import tarn.api.decode.TableWriter;
import tarn.api.decode.ValueKind;
import tarn.kit.schema.IdentifierRules;

/** Writes points as rows. A point mostly has the keys of its measurement's last one, so few names are looked up. */
final class PointWriter {
    private static final String NAME_ESCAPES = ", =";
    private static final String STRING_ESCAPES = "\"\\";
    private static final Pattern ESCAPE_IN_NAME = Pattern.compile("\\\\(?=[" + NAME_ESCAPES + "])");
    private static final char[] TRUE = "true".toCharArray();
    private static final char[] FALSE = "false".toCharArray();

    /** The intake limits tables and columns, but not the spellings of one, nor the names that it refuses. */
    private static final int MAX_CACHED_BYTES = 4 << 20;

    private static final int BYTES_PER_NAME = 200;

    private final RowSink sink;
    private final Map<String, Measurement> measurements = new HashMap<>();
    private @Nullable Measurement last;
    private long cachedBytes;
    private long pointCount;
    private char[] unescaped = new char[0];

    /** A measurement's table, and the keys that its points have had. */
    private static final class Measurement {
        final char[] spelling;
        final TableWriter table;
        final CellWriter time;
        final Map<String, PointKey> keys = new HashMap<>();
        final Map<String, KeyColumn> columns = new HashMap<>();

        @Nullable
        PointKey[] lastKeys = new PointKey[0];

        Measurement(String spelling, TableWriter table) {
            this.spelling = spelling.toCharArray();
            this.table = table;
            this.time = table.timeCell();
        }
    }

    private record PointKey(char[] spelling, CellWriter cell, KeyColumn column) {}

    /** A column, which a tag and a field may both claim. */
    private static final class KeyColumn {
        final String name;
        long lastTaggedPoint;

        @Nullable
        CellWriter fieldBesideTag;

        KeyColumn(String name) {
            this.name = name;
        }
    }

    PointWriter(RowSink sink) {
        this.sink = sink;
    }

    /** Writes a point's cells, and returns the table whose row is then to be ended. */
    TableWriter write(char[] text, ParsedPoint point) {
        Measurement measurement = measurementOf(text, point);
        pointCount++;
        if (point.hasTime) {
            measurement.time.putTime(point.micros);
        } else {
            measurement.time.putArrivalTime();
        }
        for (int i = 0; i < point.pairCount; i++) {
            ParsedPoint.TagOrField tagOrField = point.pairs[i];
            PointKey key = measurement.lastKeys[i];
            if (key == null || !spells(key.spelling(), text, tagOrField.keyStart, tagOrField.keyEnd)) {
                key = findKey(
                        measurement, new String(text, tagOrField.keyStart, tagOrField.keyEnd - tagOrField.keyStart));
                measurement.lastKeys[i] = key;
            }
            boolean tag = i < point.tagCount;
            put(
                    tag ? tagCell(key) : fieldCell(measurement, key),
                    text,
                    tagOrField,
                    tag ? NAME_ESCAPES : STRING_ESCAPES);
        }
        return measurement.table;
    }

    boolean sawOneMeasurement() {
        return measurements.size() == 1;
    }

    private Measurement measurementOf(char[] text, ParsedPoint point) {
        if (cachedBytes > MAX_CACHED_BYTES) {
            measurements.clear();
            last = null;
            cachedBytes = 0;
        }
        int start = point.measurementStart;
        if (last == null || !spells(last.spelling, text, start, point.measurementEnd)) {
            last = measurements.computeIfAbsent(
                    new String(text, start, point.measurementEnd - start),
                    spelling -> new Measurement(spelling, sink.table(tableName(newName(spelling)))));
        }
        if (last.lastKeys.length < point.pairCount) {
            cachedBytes += (long) Integer.BYTES * (point.pairCount - last.lastKeys.length);
            last.lastKeys = Arrays.copyOf(last.lastKeys, point.pairCount);
        }
        return last;
    }

    /** Home Assistant names measurements by their unit, such as km/h, and no table's name may hold a slash. */
    private static String tableName(String measurement) {
        return measurement.replace('/', '_').replace('\\', '_');
    }

    private PointKey findKey(Measurement measurement, String spelling) {
        return measurement.keys.computeIfAbsent(spelling, unknown -> {
            String sent = newName(spelling);
            String key = IdentifierRules.column(sent).equals(Schema.TIMESTAMP) ? "source_" + Schema.TIMESTAMP : sent;
            return new PointKey(
                    spelling.toCharArray(),
                    measurement.table.cell(key),
                    measurement.columns.computeIfAbsent(IdentifierRules.column(key), KeyColumn::new));
        });
    }

    /** Counts a name that is about to be cached, and returns it without its escapes. */
    private String newName(String spelling) {
        cachedBytes += BYTES_PER_NAME + 4L * spelling.length();
        return spelling.indexOf('\\') < 0
                ? spelling
                : ESCAPE_IN_NAME.matcher(spelling).replaceAll("");
    }

    private CellWriter tagCell(PointKey key) {
        key.column().lastTaggedPoint = pointCount;
        return key.cell();
    }

    /** The tag keeps a name that both have, because a series has its tags on every line, while fields come and go. */
    private CellWriter fieldCell(Measurement measurement, PointKey key) {
        KeyColumn column = key.column();
        if (column.lastTaggedPoint != pointCount) {
            return key.cell();
        }
        if (column.fieldBesideTag == null) {
            column.fieldBesideTag = measurement.table.cell(column.name + "_field");
        }
        return column.fieldBesideTag;
    }

    private void put(CellWriter cell, char[] text, ParsedPoint.TagOrField tagOrField, String escapes) {
        if (tagOrField.kind == ValueKind.BOOL) {
            char[] word = text[tagOrField.valueStart] == 't' || text[tagOrField.valueStart] == 'T' ? TRUE : FALSE;
            cell.put(ValueKind.BOOL, word, 0, word.length);
        } else if (tagOrField.kind == ValueKind.TEXT && tagOrField.escaped) {
            int length = unescape(text, tagOrField, escapes);
            cell.put(ValueKind.TEXT, unescaped, 0, length);
        } else {
            cell.put(tagOrField.kind, text, tagOrField.valueStart, tagOrField.valueEnd - tagOrField.valueStart);
        }
    }

    /** Works on a copy, since the line may yet be needed as it was sent. */
    private int unescape(char[] text, ParsedPoint.TagOrField tagOrField, String escapes) {
        if (unescaped.length < tagOrField.valueEnd - tagOrField.valueStart) {
            unescaped = new char[tagOrField.valueEnd - tagOrField.valueStart];
        }
        int length = 0;
        int at = tagOrField.valueStart;
        while (at < tagOrField.valueEnd) {
            if (text[at] == '\\' && escapes.indexOf(text[at + 1]) >= 0) {
                at++;
            }
            unescaped[length++] = text[at++];
        }
        return length;
    }

    /** A plain loop is quicker than {@link Arrays#equals} on names this short. */
    private static boolean spells(char[] name, char[] text, int start, int end) {
        if (name.length != end - start) {
            return false;
        }
        for (int i = 0; i < name.length; i++) {
            if (name[i] != text[start + i]) {
                return false;
            }
        }
        return true;
    }
}
