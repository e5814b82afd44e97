package tarn.api.command;

import java.io.InputStream;
import java.util.Map;
import java.util.Optional;

/**
 * A command line, with its caller, headers, body and output.
 *
 * @param readOnly whether it came by GET
 * @param headers lower-case names: {@code destination}, {@code subset}, {@code timeout}, {@code topic} and the rest
 * @param body already gunzipped and limited in size; empty if there is none
 */
public record Request(
        String line,
        Caller caller,
        boolean readOnly,
        Map<String, String> headers,
        InputStream body,
        Output output,
        Cancellation cancellation) {

    /** A line with no headers and no body, as from the console or a script. */
    public static Request of(String line, Caller caller, Output output) {
        return new Request(line, caller, false, Map.of(), InputStream.nullInputStream(), output, new Cancellation());
    }

    public Optional<String> header(String name) {
        return Optional.ofNullable(headers.get(name)).filter(value -> !value.isBlank());
    }

    public Request withLine(String other) {
        return new Request(other, caller, readOnly, headers, body, output, cancellation);
    }

    public Request withCaller(Caller other) {
        return new Request(line, other, readOnly, headers, body, output, cancellation);
    }

    public Request withHeaders(Map<String, String> others) {
        return new Request(line, caller, readOnly, others, body, output, cancellation);
    }

    public Request withBody(InputStream other) {
        return new Request(line, caller, readOnly, headers, other, output, cancellation);
    }

    public Request withOutput(Output other) {
        return new Request(line, caller, readOnly, headers, body, other, cancellation);
    }
}
