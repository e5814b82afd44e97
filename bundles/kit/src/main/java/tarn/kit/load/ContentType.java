package tarn.kit.load;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A {@code Content-Type} header.
 *
 * @param mediaType in lower case and without parameters
 */
public record ContentType(String mediaType, Optional<String> charset) {
    private static final Pattern CHARSET =
            Pattern.compile(";\\s*charset\\s*=\\s*\"?([^\";\\s]+)", Pattern.CASE_INSENSITIVE);

    public static ContentType parse(String header) {
        int end = header.indexOf(';');
        String mediaType = (end < 0 ? header : header.substring(0, end)).strip().toLowerCase(Locale.ROOT);
        if (end < 0) {
            return new ContentType(mediaType, Optional.empty());
        }
        Matcher charset = CHARSET.matcher(header);
        return new ContentType(mediaType, charset.find() ? Optional.of(charset.group(1)) : Optional.empty());
    }
}
