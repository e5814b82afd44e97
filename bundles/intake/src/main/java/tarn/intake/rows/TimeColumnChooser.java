package tarn.intake.rows;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.columns.time.TimeFormat;

/** Chooses the time column of a new table, from the first pass over its first body. */
final class TimeColumnChooser {

    private TimeColumnChooser() {}

    /**
     * A column that is meant to hold times but cannot be read is still chosen. Its rows are then refused with advice,
     * instead of making a table that has no time for good.
     */
    static String choose(Map<String, ColumnWriter> columns, TimeFormat format) {
        return first(columns, column -> column.isTimeColumn() || votes(column, TypeInference::isMostlyTimes))
                .or(() -> first(columns, column -> votes(column, TypeInference::looksLikeTimes)))
                .or(() -> first(columns, TimeColumnChooser::holdsSpreadsheetDays))
                .or(() -> format.isExplicit() && !hasTimes(columns)
                        ? first(columns, column -> votes(column, any -> true))
                        : Optional.empty())
                .orElse(Column.INSERT_TIMESTAMP.name());
    }

    /** Under the names time and ts, the same numbers may well be seconds since a start. */
    private static boolean holdsSpreadsheetDays(ColumnWriter column) {
        return column.name().startsWith("date") && votes(column, TypeInference::looksLikeSpreadsheetDays);
    }

    private static Optional<String> first(Map<String, ColumnWriter> columns, Predicate<ColumnWriter> wanted) {
        return Schema.TIME_COLUMN_NAMES.stream()
                .map(columns::get)
                .filter(Objects::nonNull)
                .filter(wanted)
                .map(ColumnWriter::name)
                .findFirst();
    }

    private static boolean votes(ColumnWriter column, Predicate<TypeInference> wanted) {
        TypeInference votes = column.findings().inference();
        return column.type() == null && votes != null && wanted.test(votes);
    }

    private static boolean hasTimes(Map<String, ColumnWriter> columns) {
        return columns.values().stream()
                .anyMatch(column -> column.findings().nextType(column.type(), false) == ColumnType.TIMESTAMP);
    }
}
