package tarn.csv.parse;

import java.util.regex.Pattern;

/** What a cell looks like. This only tells the parts of a file apart; the intake reads the values. */
public final class CellPatterns {
    private static final String MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
    private static final String NOTE = "( ?[(\\[].*[)\\]])?";

    private static final Pattern CLOCK =
            compile("\\d{1,2}:\\d\\d(:\\d\\d([.,]\\d+)?)? ?([ap]\\.?m\\.?|z|utc|[+-][\\d:]+)?");
    private static final Pattern DATE = compile("([a-z]{3,9},? )?(\\d{1,4}[-/.]\\d{1,2}[-/.]\\d{1,4}|\\d{1,2}[- ]"
            + MONTH + "[- ]\\d{2,4}|" + MONTH + " \\d{1,2},? \\d{4})([ T_,].*|Z)?");
    private static final Pattern BOOLEAN = compile("true|false");
    private static final Pattern MISSING = compile(
            "[-+]?(nan|inf|infinity)|n/?a|null|none|unknown|unavailable|error|bad|no data|-+|\\?+|#[a-z/0]+[!?]|#n/a");
    private static final Pattern TIME_NAME = compile("t|ts|(.*[^a-z])?(date|time|date.?time|time.?stamp|datum|zeit"
            + "|uhrzeit|zeitstempel|fecha|hora|heure|horodatage)([^a-z].*)?");
    private static final Pattern DATE_HEADER = compile("(date|datum|fecha|data|dato)" + NOTE);
    private static final Pattern CLOCK_HEADER = compile("(time|zeit|uhrzeit|hora|heure|ora|tijd|tid|czas)" + NOTE);
    private static final Pattern UNIT =
            compile("[(\\[].*[)\\]]|.{0,8}[°%‰µμ²³Ω℃℉].{0,8}|-|[a-z]{1,4}[23]?/[a-z]{1,4}[23]?"
                    + "|(yy|dd|mm|hh)[ymdhst0-9 :./-]+|[kmcuhg]?(m[23]?|g|s|l|v|a|w|wh|va|var|varh|ah|pa|bar|hz|n|nm|j|ohm)"
                    + "|c|f|k|h|t|min|sec|psi|rpm|ppm|ppb|lux|lx|dbm?|gpm|cfm|pct|rh|utc|volts?|amps?|watts?|percent|seconds"
                    + "|deg.{0,8}|celsius|fahrenheit|kelvin|units?");
    public static final Pattern TOTAL =
            compile("(grand |sub)?totals?:?|(sum|summe|gesamt|gesamtsumme|somme|suma|totale|totaal):?");
    private static final Pattern STATISTIC =
            compile("(average|avg|mean|median|min|minimum|max|maximum|count|std\\.? ?dev|mittelwert):?");
    private static final Pattern REMARK = compile("(end|eof)|(end of|exported|generated|printed|created|copyright"
            + "|total|rows|records|source:|note:)[ :].*|\\(?\\d+ (rows?|records?)\\b.*|[-=*_`#]{3}.*|# .*|©.*|\\x1A");
    private static final Pattern ANNOTATION = compile("#(group|datatype|default)");

    private CellPatterns() {}

    /** A number, a time or a boolean, which a header seldom holds. */
    public static boolean isValue(String cell) {
        return hasDigit(cell) ? NumberShape.of(cell).isNumber() || isTime(cell) : matches(BOOLEAN, cell);
    }

    /** Text that could name a column. */
    public static boolean isWord(String cell) {
        return !cell.isEmpty() && !isValue(cell) && !isMissing(cell);
    }

    public static boolean isTime(String cell) {
        return matches(DATE, cell) || isClock(cell);
    }

    public static boolean isClock(String cell) {
        return matches(CLOCK, cell);
    }

    /** What devices and spreadsheets write in place of a reading. */
    public static boolean isMissing(String cell) {
        return matches(MISSING, cell);
    }

    public static boolean isTimeName(String cell) {
        return matches(TIME_NAME, cell);
    }

    public static boolean isDateHeader(String cell) {
        return matches(DATE_HEADER, cell);
    }

    public static boolean isClockHeader(String cell) {
        return matches(CLOCK_HEADER, cell);
    }

    public static boolean isUnit(String cell) {
        return matches(UNIT, cell) && (cell.equals("-") || !isMissing(cell));
    }

    public static boolean isTotal(String cell) {
        return matches(TOTAL, cell);
    }

    public static boolean isStatistic(String cell) {
        return matches(STATISTIC, cell);
    }

    /** A line that a report ends with, or a comment. */
    public static boolean isRemark(String cell) {
        return matches(REMARK, cell);
    }

    /** Begins one of the lines that InfluxDB puts above each header of an export. */
    public static boolean isAnnotation(String cell) {
        return matches(ANNOTATION, cell);
    }

    public static boolean hasDigit(String cell) {
        for (int at = 0; at < cell.length(); at++) {
            if (cell.charAt(at) >= '0' && cell.charAt(at) <= '9') {
                return true;
            }
        }
        return false;
    }

    private static boolean matches(Pattern pattern, String cell) {
        return !cell.isEmpty() && pattern.matcher(cell).matches();
    }

    private static Pattern compile(String regex) {
        return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
    }
}
