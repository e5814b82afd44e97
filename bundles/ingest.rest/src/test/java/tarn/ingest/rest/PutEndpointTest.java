package tarn.ingest.rest;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.error.ErrorCode;
import tarn.api.load.IngestRequest;

class PutEndpointTest {
    private final EndpointFixture fixture = new EndpointFixture();
    private final PutEndpoint endpoint = new PutEndpoint(fixture.intake);

    @Test
    void theDatabaseAndTableAreEnoughForAFile() throws IOException {
        fixture.call(endpoint, "/", Map.of("dbms", "plant", "table", "t"));
        assertEquals(
                List.of(new IngestRequest("plant", "t", false, "0", "0", ZoneId.systemDefault(), null)),
                fixture.requests);
        assertEquals(
                List.of("200 {\"AnyLog.status\":\"Success\",\"AnyLog.hash\":\"abc\",\"rows\":2}"), fixture.replies);
    }

    @Test
    void aMappingPolicyMakesTheNamesOptionalAndChoicesIgnoreCase() throws IOException {
        fixture.call(endpoint, "/", Map.of("instructions", "p", "mode", " Streaming ", "type", "JSON", "source", "s"));
        assertEquals(
                List.of(new IngestRequest("", "", true, "s", "p", ZoneId.systemDefault(), null)), fixture.requests);
    }

    @ParameterizedTest
    @CsvSource({"type, csv, 'must be json, not'", "mode, fast, 'must be file or streaming, not'", "table, '', missing"})
    void anInvalidHeaderIsRefusedBeforeTheBodyIsRead(String header, String value, String phrase) {
        Map<String, String> headers = new HashMap<>(Map.of("dbms", "plant", "table", "t"));
        headers.put(header, value);
        fixture.assertRefused(endpoint, "/", headers, ErrorCode.BAD_OPTION, phrase);
    }
}
