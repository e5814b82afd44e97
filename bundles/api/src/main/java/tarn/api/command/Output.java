package tarn.api.command;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/** Where the bytes of a reply go. */
@FunctionalInterface
public interface Output {
    String JSON = "application/json";
    String TEXT = "text/plain; charset=utf-8";

    /** Begins the reply, once. The stream is buffered, and its owner closes it. */
    OutputStream open(String contentType, Map<String, String> headers) throws IOException;
}
