package tarn.influx.endpoint;

import java.util.regex.Pattern;
import tarn.api.command.Caller;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.command.SpellingSuggester;

/** Restates failures for InfluxDB's clients, which drop a batch on a 400, split it on a 413, and retry on a 5xx. */
final class WriteFailures {
    /** Telegraf's {@code influxdb} output retries an error with these words, whatever its status. */
    private static final Pattern RETRY_WORDS = Pattern.compile("database not found");

    /** And it drops a batch for these. */
    private static final Pattern DROP_WORDS =
            Pattern.compile("partial write|unable to parse|retention policy not found|points beyond retention policy");

    private WriteFailures() {}

    static TarnException forClient(TarnException failure, Caller caller) {
        ErrorCode code = switch (failure.code()) {
            // The batch is sound, and loads once the node or its connection is mended.
            case DATABASE_NOT_CONNECTED, NOT_AVAILABLE, NO_DESTINATION, FILE_FAILURE, NEWER_FORMAT, CANCELLED ->
                ErrorCode.BUSY;
            // No smaller batch would pass, so a client that splits on 413 would never finish.
            case TOO_LARGE ->
                failure.getMessage().contains("tarn.limit.columns") ? ErrorCode.BAD_DATA : ErrorCode.TOO_LARGE;
            default -> failure.code();
        };
        String message = failure.code() == ErrorCode.DATABASE_NOT_CONNECTED
                ? SpellingSuggester.filterHints(failure.getMessage(), caller::sees)
                : failure.getMessage();
        Pattern misleading = code.httpStatus() >= 500 ? DROP_WORDS : RETRY_WORDS;
        return new TarnException(
                code,
                misleading.matcher(message).replaceAll(words -> words.group().replace(' ', '_')),
                failure);
    }
}
