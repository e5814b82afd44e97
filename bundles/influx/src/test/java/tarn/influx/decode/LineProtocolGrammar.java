package tarn.influx.decode;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.kit.schema.IdentifierRules;

/** Line protocol as regular expressions: a slow second reading, which gives rows as {@link RecordingSink} does. */
final class LineProtocolGrammar {
    private static final String NAME = "(?:\\\\[, =]|[^, =\\n])++";
    private static final String SEPARATOR = "(?=[, \\t]|\\r?\\n)";
    private static final String STRING = "\"(?:\\\\[\"\\\\]|[^\"])*+\"" + SEPARATOR;
    private static final String INTEGER = "[+-]?\\d++i|\\+?\\d++u";
    private static final String BOOLEAN = "t|T|true|True|TRUE|f|F|false|False|FALSE";
    private static final String FLOAT = "[+-]?(?:(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?|(?i:nan|inf|infinity))";
    private static final String VALUE = "(?:" + String.join("|", STRING, INTEGER, BOOLEAN, FLOAT) + ")" + SEPARATOR;
    private static final Pattern TAG = Pattern.compile(",(" + NAME + ")=(" + NAME + ")");
    private static final Pattern FIELD = Pattern.compile("(" + NAME + ")=(" + VALUE + "),");
    private static final Pattern LINE = Pattern.compile("[ \\t]*+(?:(?:#[^\\n]*+|\\r?)\\n"
            + "|(?<measurement>(?:\\\\[, ]|[^, \\n])++)(?<tags>(?:,%1$s=%1$s)*+) [ \\t]*+".formatted(NAME)
            + "(?<fields>%1$s=%2$s(?:,%1$s=%2$s)*+)".formatted(NAME, VALUE)
            + "(?:[ \\t]++(?<time>-?\\d{1,19}))?[ \\t]*+\\r?\\n"
            + "|(?<broken>(?:=" + STRING + "|[^\\n])*+\\n))");

    private LineProtocolGrammar() {}

    static List<String> rows(String body) {
        List<String> rows = new ArrayList<>();
        Matcher line = LINE.matcher(body.endsWith("\n") ? body : body + "\n");
        while (line.find()) {
            String time = line.group("time");
            if (line.group("broken") != null
                    || (time != null && new BigInteger(time).abs().bitLength() > 63)) {
                rows.add(RecordingSink.BAD);
            } else if (line.group("measurement") != null) {
                rows.add(unescape(line.group("measurement")).replaceAll("[/\\\\]", "_") + "|timestamp@"
                        + (time == null ? "now" : Math.floorDiv(Long.parseLong(time), 1_000))
                        + cells(line.group("tags"), line.group("fields")));
            }
        }
        return rows;
    }

    private static String cells(String tags, String fields) {
        StringBuilder cells = new StringBuilder();
        Set<String> tagColumns = new HashSet<>();
        for (Matcher tag = TAG.matcher(tags); tag.find(); ) {
            String key = key(tag.group(1));
            tagColumns.add(IdentifierRules.column(key));
            cells.append('|').append(key).append(":TEXT:").append(unescape(tag.group(2)));
        }
        for (Matcher field = FIELD.matcher(fields + ","); field.find(); ) {
            String key = key(field.group(1));
            String column = IdentifierRules.column(key);
            cells.append('|')
                    .append(tagColumns.contains(column) ? column + "_field" : key)
                    .append(value(field.group(2)));
        }
        return cells.toString();
    }

    private static String value(String sent) {
        if (sent.startsWith("\"")) {
            return ":TEXT:" + sent.substring(1, sent.length() - 1).replaceAll("\\\\([\"\\\\])", "$1");
        }
        if (sent.matches(INTEGER)) {
            return ":INTEGER:" + sent.substring(0, sent.length() - 1);
        }
        return sent.matches(BOOLEAN) ? ":BOOL:" + sent.matches("[tT].*") : ":DECIMAL:" + sent;
    }

    private static String key(String sent) {
        return IdentifierRules.column(unescape(sent)).equals("timestamp") ? "source_timestamp" : unescape(sent);
    }

    private static String unescape(String name) {
        return name.replaceAll("\\\\([, =])", "$1");
    }
}
