package tarn.intake;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.LoadResult;

/** Which requests are stored once however often they come. JSON is written with ` for ". */
class ResendTest {
    private static final String TIMED = "{`timestamp`:`2026-03-01T10:00:00Z`,`v`:1}";

    private final IntakeFixture fixture;

    ResendTest(@TempDir Path root) {
        fixture = new IntakeFixture(root);
    }

    @AfterEach
    void stop() {
        fixture.close();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '\'',
            value = {
                "{`ts`:1772359200}|true",
                "{`date`:`2026-03-01`}{`date`:`2026-03-02`}|true",
                "{`date`:`2026-03-01`}|false",
                "{`boot`:`2026-01-01T00:00:00Z`,`door`:`open`}|false",
                "{`v`:1}|false"
            })
    void aFileOrAMappedPostIsAResendOnlyIfItGivesTheTimeColumnTimes(String body, boolean isResend) throws IOException {
        assertFalse(fixture.put(body).duplicate());
        assertEquals(isResend, fixture.put(body).duplicate());
        assertFalse(DecoderPipelineTest.postMapped(fixture, body).duplicate());
        assertEquals(isResend, DecoderPipelineTest.postMapped(fixture, body).duplicate());
        assertFalse(put(body, true, "").duplicate() || put(body, true, "").duplicate());
    }

    @Test
    void onlyRowsThatMayComeAgainJoinTheStreamingBuffer() throws IOException {
        DecoderPipelineTest.postMapped(fixture, TIMED);
        DecoderPipelineTest.postMapped(fixture, "{`v`:1}");
        put("{`v`:1}", true, "a");
        put(TIMED, true, "");
        assertEquals(
                List.of(false, true, false, true),
                fixture.loader.batches.stream()
                        .map(batch -> batch.request().streaming())
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKeyStoresARequestOnce(boolean streaming) {
        assertEquals(
                List.of(false, true, false),
                Stream.of("a", "a", "b")
                        .map(key -> put("{`v`:1}", streaming, key).duplicate())
                        .toList());
    }

    @Test
    void aNewKeyDoesNotHideAResend() {
        put(TIMED, false, "a");
        assertTrue(put(TIMED, false, "b").duplicate());
        assertTrue(put(TIMED, false, "").duplicate());
        assertFalse(put(TIMED, true, "c").duplicate());
    }

    @ParameterizedTest
    @ValueSource(strings = {TIMED, "{`v`:1}"})
    void aKeyThatComesWithOtherBytesIsRefused(String body) {
        put(body, false, "a");
        TarnException refusal = assertThrows(TarnException.class, () -> put(body.replace(":1}", ":2}"), false, "a"));
        assertEquals(ErrorCode.KEY_REUSED, refusal.code());
        assertEquals(1, fixture.loader.rows("t").size());
    }

    private LoadResult put(String json, boolean streaming, String key) {
        return fixture.put(IntakeFixture.requestFor("t", streaming).withIdempotencyKey(key), IntakeFixture.bytes(json));
    }
}
