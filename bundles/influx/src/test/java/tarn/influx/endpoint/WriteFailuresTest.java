package tarn.influx.endpoint;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.command.Caller;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.command.SpellingSuggester;

class WriteFailuresTest {
    @ParameterizedTest
    @CsvSource({
        "BAD_DATA, , 400",
        "FORBIDDEN, , 403",
        "TOO_LARGE, raise tarn.limit.body, 413",
        "TOO_LARGE, raise tarn.limit.columns, 400",
        "NOT_AVAILABLE, , 503",
        "DATABASE_NOT_CONNECTED, , 503",
        "CANCELLED, , 503",
        "DISK_FULL, , 507"
    })
    void onlyABatchThatCanNeverLoadIsDropped(ErrorCode code, String message, int status) {
        assertEquals(status, restate(code, message, Caller.OWNER).code().httpStatus());
    }

    @Test
    void quotedWordsDoNotMisleadTelegraf() {
        assertEquals(
                "'database_not_found'",
                restate(ErrorCode.BAD_DATA, "'database not found'", Caller.OWNER)
                        .getMessage());
        assertEquals(
                "unable_to_parse",
                restate(ErrorCode.BUSY, "unable to parse", Caller.OWNER).getMessage());
    }

    @Test
    void aConfinedSenderHearsOfNoOtherDatabase() {
        Caller confined = new Caller("line1", Right.SENDER, Set.of("plant"), Caller.Origin.HERE);
        String message = "Not connected." + SpellingSuggester.hint("plant", Set.of("plants"));
        assertEquals(
                "Not connected.",
                restate(ErrorCode.DATABASE_NOT_CONNECTED, message, confined).getMessage());
    }

    private static TarnException restate(ErrorCode code, String message, Caller caller) {
        return WriteFailures.forClient(new TarnException(code, message), caller);
    }
}
