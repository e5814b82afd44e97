package tarn.http.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Reads the query of a URL, or the body of a form. No error quotes a value, since it may be a password. */
final class FormFields {
    /** AnyLog's clients also separate parameters with {@code ?}. */
    private static final Pattern SEPARATOR = Pattern.compile("&|\\?(?=[\\w-]+=)");

    private FormFields() {}

    /** Whether a body that is labelled as a form is one, and has a field. curl gives JSON that label too. */
    static boolean isFormWith(String body, String name) {
        return !body.stripLeading().startsWith("{") && ("&" + body).contains("&" + name + "=");
    }

    /** The values by their lower-case names. A blank value counts as missing: clients send those for unset options. */
    static Map<String, String> parse(String encoded) {
        Map<String, String> fields = new LinkedHashMap<>();
        for (String field : SEPARATOR.split(encoded, -1)) {
            String[] parts = field.split("=", 2);
            String value = parts.length < 2 ? "" : decode(parts[1]);
            if (!value.isBlank()) {
                String name = decode(parts[0]).toLowerCase(Locale.ROOT);
                if (!fields.computeIfAbsent(name, first -> value).equals(value)) {
                    throw new TarnException(
                            ErrorCode.BAD_OPTION, "The parameter '" + name + "' has two values. Give it one.");
                }
            }
        }
        return Collections.unmodifiableMap(fields);
    }

    /** Goes by way of bytes, because {@link URLDecoder} would silently replace those that are not UTF-8. */
    private static String decode(String encoded) {
        try {
            String bytes = URLDecoder.decode(new String(encoded.getBytes(UTF_8), ISO_8859_1), ISO_8859_1);
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(bytes.getBytes(ISO_8859_1)))
                    .toString();
        } catch (IllegalArgumentException | CharacterCodingException malformed) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX, "A parameter is not URL-encoded UTF-8. Encode it so, and write % as %25.");
        }
    }
}
