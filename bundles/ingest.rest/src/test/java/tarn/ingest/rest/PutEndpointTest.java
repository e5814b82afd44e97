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
import tarn.kit.load.InputOptionsCodec;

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
    @CsvSource({
        "type, xml, 'must be json or csv, not'",
        "mode, fast, 'must be file or streaming or'",
        "dbms, '', missing"
    })
    void anInvalidHeaderIsRefusedBeforeTheBodyIsRead(String header, String value, String phrase) {
        Map<String, String> headers = new HashMap<>(Map.of("dbms", "plant", "table", "t"));
        headers.put(header, value);
        fixture.assertRefused(endpoint, "/", headers, ErrorCode.BAD_OPTION, phrase);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Content-Type|application/x-www-form-urlencoded|json",
                "Content-Type|Text/CSV; header=present; Charset=\"latin1\"|csv,encoding=latin1",
                "type|TSV|csv",
                "separator|;|json,separator=%3B",
                "timezone|Europe/Berlin|json,timezone=Europe%2FBerlin"
            })
    void aHeaderOrAUrlParameterSaysHowToReadTheBody(String name, String value, String input) throws IOException {
        fixture.call(endpoint, "/", Map.of("dbms", "plant", "table", "t", name, value));
        fixture.parameters.putAll(Map.of("dbms", "plant", "table", "t", name, value));
        fixture.call(endpoint, "/", Map.of());
        assertEquals(input, InputOptionsCodec.encode(fixture.requests.get(0).input()));
        assertEquals(fixture.requests.get(0), fixture.requests.get(1));
    }

    @Test
    void aHeaderAndAUrlParameterMayNotDisagree() {
        fixture.parameters.put("table", "other");
        fixture.assertRefused(
                endpoint, "/", Map.of("dbms", "plant", "table", "t"), ErrorCode.BAD_OPTION, "Give it once");
    }

    @Test
    void aDryRunRepliesWithTheTablesAndLoadsNothing() throws IOException {
        fixture.call(endpoint, "/", Map.of("dbms", "plant", "table", "t", "mode", "dry_run"));
        assertEquals(List.of(), fixture.requests);
        assertEquals(
                "200 {`AnyLog.status`:`Success`,`dry_run`:true,`rows`:2,`rejected`:0,`errors`:[],`tables`:[{`dbms`:`plant`,"
                        + "`table`:`t`,`new`:true,`time_column`:`time`,`rows`:2,`rejected`:0,"
                        + "`columns`:[{`name`:`v`,`type`:`float`}],`kept_as_text`:{`v_text`:1}}]}",
                fixture.replies.get(0).replace('"', '`'));
    }
}
