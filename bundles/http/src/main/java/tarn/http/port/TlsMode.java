package tarn.http.port;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.WorkDirectory;
import tarn.http.auth.LocalPeerProof;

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
     * Makes AUTO the default in a home that has never been started, and so has no clients yet. Such a home has no
     * tokens, so call this before they are written.
     */
    public static void saveDefaultForNewHome(Launch launch, Home home, Settings settings) {
        Path keys = home.directory(WorkDirectory.KEYS);
        if (Stream.of(
                        keys.resolve("admin.token"),
                        keys.resolve("rest.properties"),
                        launch.home().resolve(LocalPeerProof.FILE_NAME))
                .noneMatch(Files::exists)) {
            settings.put(KIND, ListenerConfig.name(false), Map.of(SSL, AUTO.optionValue()));
        }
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
}
