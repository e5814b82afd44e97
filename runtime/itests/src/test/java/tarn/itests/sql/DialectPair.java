package tarn.itests.sql;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The same piece of SQL in Tarn's dialect and in SQLite's. */
record DialectPair(String tarn, String sqlite) {
    static final DialectPair NONE = same("");

    static DialectPair same(Object text) {
        return new DialectPair(text.toString(), text.toString());
    }

    /** Fills a pattern that both dialects share. */
    static DialectPair of(String pattern, DialectPair... parts) {
        return of(pattern, pattern, parts);
    }

    static DialectPair of(String tarn, String sqlite, DialectPair... parts) {
        return new DialectPair(
                tarn.formatted(Arrays.stream(parts).map(DialectPair::tarn).toArray()),
                sqlite.formatted(Arrays.stream(parts).map(DialectPair::sqlite).toArray()));
    }

    static DialectPair list(List<DialectPair> parts) {
        return new DialectPair(
                joined(parts.stream().map(DialectPair::tarn)),
                joined(parts.stream().map(DialectPair::sqlite)));
    }

    private static String joined(Stream<String> parts) {
        return parts.filter(part -> !part.isEmpty()).collect(Collectors.joining(", "));
    }
}
