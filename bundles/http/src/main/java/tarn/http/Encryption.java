package tarn.http;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.WorkDirectory;

/** What the REST port speaks: the values of {@code ssl}, from the least protection to the most. */
enum Encryption {
    /** Plain HTTP only. */
    FALSE,
    /** HTTPS, and plain HTTP for loopback callers. */
    AUTO,
    /** HTTPS only. */
    TRUE;

    private static final String KIND = "listener.default";
    private static final String SSL = "ssl";

    static Encryption of(String word) {
        return valueOf(word.toUpperCase(Locale.ROOT));
    }

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Call it before the tokens are written: a home without them has never been started, and has no clients yet. */
    static void chooseForNewHome(Launch launch, Home home, Settings settings) {
        Path keys = home.directory(WorkDirectory.KEYS);
        if (Stream.of(
                        keys.resolve("admin.token"),
                        keys.resolve("rest.properties"),
                        launch.home().resolve(LocalProof.FILE_NAME))
                .noneMatch(Files::exists)) {
            settings.put(KIND, PortSetup.name(false), Map.of(SSL, AUTO.word()));
        }
    }

    /** What holds until a command says otherwise. Homes from before there was a choice speak plain HTTP. */
    static Encryption usual(Settings settings) {
        return settings.find(KIND, PortSetup.name(false))
                .map(saved -> of(saved.getOrDefault(SSL, FALSE.word())))
                .orElse(FALSE);
    }
}
