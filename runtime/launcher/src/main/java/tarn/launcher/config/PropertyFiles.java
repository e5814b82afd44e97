package tarn.launcher.config;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/** Reads {@code .properties} files as UTF-8. */
public final class PropertyFiles {
    private PropertyFiles() {}

    /** An absent file has no properties. */
    public static Map<String, String> read(Path file) throws IOException {
        Properties properties = new Properties();
        if (Files.exists(file)) {
            try (Reader reader = Files.newBufferedReader(file)) {
                properties.load(reader);
            } catch (IllegalArgumentException e) {
                throw LaunchException.failure("Cannot read " + file + ": " + e.getMessage(), e);
            }
        }
        return toMap(properties);
    }

    static Map<String, String> toMap(Properties properties) {
        Map<String, String> map = new HashMap<>();
        properties.forEach(
                (key, value) -> map.put(key.toString(), value.toString().strip()));
        return map;
    }
}
