package tarn.http.port;

import java.util.Locale;
import java.util.Map;
import tarn.api.node.Settings;

/** The values of the REST port's {@code ssl} option, ordered from the least protection to the most. */
public enum TlsMode {
    /** Plain HTTP only. */
    FALSE,
    /** HTTPS, and plain HTTP for loopback callers. */
    AUTO,
    /** HTTPS only. */
    TRUE;

    private static final String KIND = "listener.default";
    private static final String SSL = "ssl";

    public static TlsMode of(String optionValue) {
        return valueOf(optionValue.toUpperCase(Locale.ROOT));
    }

    String optionValue() {
        return name().toLowerCase(Locale.ROOT);
    }

    /**
     * The mode until a command sets another. A home with no saved default is from an older release, and uses plain
     * HTTP.
     */
    public static TlsMode defaultFor(Settings settings) {
        return settings.find(KIND, ListenerConfig.name(false))
                .map(saved -> of(saved.getOrDefault(SSL, FALSE.optionValue())))
                .orElse(FALSE);
    }

    public void saveAsDefault(Settings settings) {
        settings.put(KIND, ListenerConfig.name(false), Map.of(SSL, optionValue()));
    }
}
