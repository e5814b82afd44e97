package tarn.itests.sql;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The same piece of SQL in Tarn's dialect and in SQLite's. */
record Sql(String tarn, String sqlite) {
    static final Sql NONE = same("");

    static Sql same(Object text) {
        return new Sql(text.toString(), text.toString());
    }

    /** Fills a pattern that both dialects share. */
    static Sql of(String pattern, Sql... parts) {
        return of(pattern, pattern, parts);
    }

    static Sql of(String tarn, String sqlite, Sql... parts) {
        return new Sql(
                tarn.formatted(Arrays.stream(parts).map(Sql::tarn).toArray()),
                sqlite.formatted(Arrays.stream(parts).map(Sql::sqlite).toArray()));
    }

    static Sql list(List<Sql> parts) {
        return new Sql(
                joined(parts.stream().map(Sql::tarn)), joined(parts.stream().map(Sql::sqlite)));
    }

    private static String joined(Stream<String> parts) {
        return parts.filter(part -> !part.isEmpty()).collect(Collectors.joining(", "));
    }
}
