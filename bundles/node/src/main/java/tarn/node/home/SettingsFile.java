package tarn.node.home;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.WorkDirectory;
import tarn.kit.io.DurableFiles;
import tarn.kit.json.Json;
import tarn.node.disk.DiskReserve;

/** Stores the settings in one JSON file, which is replaced atomically at each change. */
@Component(
        immediate = true,
        service = {Settings.class, SettingsFile.class})
public final class SettingsFile implements Settings {
    private static final int VERSION = 1;

    private final Path file;
    private final DiskReserve reserve;
    /** Copied on write, so that readers do not wait for a write to reach the disk. */
    private volatile Map<String, Map<String, Map<String, String>>> recordsByKind;

    @Activate
    public SettingsFile(@Reference Launch launch, @Reference DiskReserve reserve) {
        this.reserve = reserve;
        file = fileIn(launch.home());
        recordsByKind = Files.exists(file) ? read(file) : Map.of();
    }

    @Override
    public Map<String, Map<String, String>> all(String kind) {
        return Collections.unmodifiableMap(recordsByKind.getOrDefault(kind, Map.of()));
    }

    @Override
    public synchronized void put(String kind, String key, Map<String, String> values) {
        Map<String, Map<String, String>> records = new LinkedHashMap<>(all(kind));
        if (!values.equals(records.put(key, Collections.unmodifiableMap(new LinkedHashMap<>(values))))) {
            save(kind, records);
        }
    }

    @Override
    public synchronized void remove(String kind, String key) {
        Map<String, Map<String, String>> records = new LinkedHashMap<>(all(kind));
        if (records.remove(key) != null) {
            save(kind, records);
        }
    }

    @Override
    public void copyTo(Path home) {
        write(fileIn(home), recordsByKind);
    }

    private static Path fileIn(Path home) {
        return WorkDirectoryTree.inHome(home).directory(WorkDirectory.KEYS).resolve("settings.json");
    }

    private void save(String kind, Map<String, Map<String, String>> records) {
        Map<String, Map<String, Map<String, String>>> next = new TreeMap<>(recordsByKind);
        next.put(kind, records);
        next.values().removeIf(Map::isEmpty);
        reserve.retryWhenFull(() -> write(file, next));
        recordsByKind = next;
    }

    private static void write(Path file, Map<String, Map<String, Map<String, String>>> next) {
        try {
            Files.createDirectories(file.getParent());
            DurableFiles.writeSecret(file, Json.toBytes(Map.of("version", VERSION, "settings", next)));
        } catch (IOException failure) {
            throw TarnException.of("save the settings in " + file, failure);
        }
    }

    private static Map<String, Map<String, Map<String, String>>> read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            JsonNode saved = Json.tree(in);
            int version = saved.required("version").asInt();
            if (version > VERSION) {
                throw new TarnException(
                        ErrorCode.NEWER_FORMAT,
                        "%s has settings format %d, and this node reads up to %d. Run a newer Tarn on this home."
                                .formatted(file, version, VERSION));
            }
            return readFields(
                    saved.required("settings"),
                    kind -> readFields(
                            kind, values -> Collections.unmodifiableMap(readFields(values, JsonNode::asText))));
        } catch (IOException | IllegalArgumentException unreadable) {
            // The cause may quote the file, which holds passwords.
            throw new TarnException(
                    ErrorCode.INTERNAL,
                    "Cannot read the settings in %s (%s). Restore the file from a backup."
                            .formatted(file, unreadable.getClass().getSimpleName()));
        }
    }

    private static <T> Map<String, T> readFields(JsonNode object, Function<JsonNode, T> reader) {
        Map<String, T> fields = new LinkedHashMap<>();
        object.properties().forEach(field -> fields.put(field.getKey(), reader.apply(field.getValue())));
        return fields;
    }
}
