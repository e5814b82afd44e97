package tarn.grafana;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.columns.time.Timestamps;

/** The settings that all targets of a request share: the time range, the panel's width and the ad hoc filters. */
final class DashboardContext {
    private static final long DEFAULT_POINTS = 1_000;

    private final JsonNode request;

    /** The dashboard's time range. Both ends are included. */
    record DashboardRange(Instant from, Instant to) {
        /** Rounded up, and at least one. */
        long seconds() {
            return Math.max(1, Duration.between(from, to).plusNanos(999_999_999).toSeconds());
        }
    }

    DashboardContext(JsonNode request) {
        this.request = request;
    }

    Optional<DashboardRange> range() {
        return request.hasNonNull("range")
                ? Optional.of(new DashboardRange(parseRangeEnd("from"), parseRangeEnd("to")))
                : Optional.empty();
    }

    long maxDataPoints() {
        return Math.max(1, request.path("maxDataPoints").asLong(DEFAULT_POINTS));
    }

    long intervalSeconds() {
        return Math.max(1, request.path("intervalMs").asLong() / 1_000);
    }

    /** Ad hoc filters apply to the whole dashboard, so those on columns that this table lacks are skipped. */
    List<String> filterConditions(Schema table) {
        List<String> conditions = new ArrayList<>();
        for (String key : List.of("adhocFilters", "filters")) {
            for (JsonNode filter : request.path(key)) {
                table.find(filter.path("key").asText())
                        .ifPresent(column -> conditions.add(filterCondition(column, filter)));
            }
        }
        return conditions;
    }

    private static String filterCondition(Column column, JsonNode filter) {
        String operator = filter.path("operator").asText("=");
        String name = GrafanaSqlQuoting.identifier(column.name());
        return switch (operator) {
            case "=", "!=", "<", "<=", ">", ">=" ->
                name + " " + operator + " "
                        + GrafanaSqlQuoting.literal(column, filter.path("value").asText());
            case "=|", "!=|" ->
                PanelPayload.texts(filter.path("values")).stream()
                        .map(value -> GrafanaSqlQuoting.literal(column, value))
                        .collect(Collectors.joining(", ", name + (operator.equals("=|") ? " in (" : " not in ("), ")"));
            default ->
                throw PanelPayload.badOption("The ad hoc filter on " + column.name() + " has the operator '" + operator
                        + "', which is not supported. Use =, !=, <, >, or LIKE in the payload's where.");
        };
    }

    private Instant parseRangeEnd(String end) {
        String text = request.path("range").path(end).asText();
        long micros = new Timestamps(ZoneOffset.UTC).parseOrEpoch(text);
        if (micros == Timestamps.INVALID) {
            throw PanelPayload.badOption(
                    "range." + end + " must be a time such as 2026-03-01T10:00:00Z, not '" + text + "'.");
        }
        return Timestamps.instant(micros);
    }
}
