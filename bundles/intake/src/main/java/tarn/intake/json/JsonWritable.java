package tarn.intake.json;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;

/** Writes one JSON value. */
@FunctionalInterface
public interface JsonWritable {
    void writeTo(JsonGenerator out) throws IOException;
}
