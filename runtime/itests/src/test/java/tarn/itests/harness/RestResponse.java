package tarn.itests.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.http.HttpHeaders;
import java.util.Locale;

/** A node's reply over REST. */
public record RestResponse(int status, HttpHeaders headers, String text) {
    public static final ObjectMapper JSON = new ObjectMapper();

    /** Asserts a 200. */
    public RestResponse ok() {
        assertEquals(200, status, text);
        return this;
    }

    /** Asserts the status, and that {@code err_text} holds each of the words in any case. */
    public RestResponse refused(int expectedStatus, String... words) {
        assertEquals(expectedStatus, status, text);
        String reason = json().path("err_text").asText().toLowerCase(Locale.ROOT);
        for (String word : words) {
            assertTrue(reason.contains(word.toLowerCase(Locale.ROOT)), "'" + word + "' is missing from " + text);
        }
        return this;
    }

    public JsonNode json() {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException e) {
            throw new AssertionError("Not JSON: " + text, e);
        }
    }

    /** A header's value, or the empty string. */
    public String header(String name) {
        return headers.firstValue(name).orElse("");
    }
}
