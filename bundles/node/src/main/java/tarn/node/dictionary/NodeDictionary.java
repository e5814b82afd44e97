package tarn.node.dictionary;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.HttpListeners;
import tarn.api.net.Address;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.Variables;
import tarn.api.node.WorkDirectory;
import tarn.kit.security.SecretGuard;
import tarn.node.home.NodeHome;
import tarn.node.home.SettingsFile;
import tarn.node.home.WorkDirectoryTree;

/** The variables that {@code !name} reads: work directories, defaults from the launch flags, and saved entries. */
@Component(
        immediate = true,
        service = {Variables.class, NodeDictionary.class})
public final class NodeDictionary implements Variables {
    public static final String NAME_REGEX = "[\\p{L}_][\\p{L}\\p{N}_]*";

    private static final Pattern NAME_PATTERN = Pattern.compile(NAME_REGEX);
    private static final String SETTINGS_KIND = "node.variable";
    private static final String VALUE = "value";
    /** The default that a saved value replaced. If a later start has a different default, that one wins. */
    private static final String REPLACED_DEFAULT = "replaced";
    /** Roughly what an entry costs in memory beyond its text. */
    private static final int ENTRY_OVERHEAD = 256;

    /** Shorter secrets are not masked in messages: masking every "1" or "a" would garble the text and reveal them. */
    private static final int MIN_MASKED_LENGTH = 4;

    private final Settings settings;
    private final NodeHome home;
    private final HttpListeners listeners;
    private final Map<String, String> defaults;
    private final long capacity;
    private volatile @Nullable DirectoryEntries directoryEntries;

    @Activate
    public NodeDictionary(
            @Reference Launch launch,
            @Reference SettingsFile settings,
            @Reference NodeHome home,
            @Reference HttpListeners listeners) {
        this.listeners = listeners;
        this.settings = settings;
        this.home = home;
        capacity = launch.number("limit.dictionary", 4 << 20);
        String ip = launch.find("advertise").orElse(launch.bind());
        defaults = new HashMap<>(Map.of(
                NODE_NAME,
                launch.name(),
                "node_type",
                launch.role(),
                "ip",
                ip,
                "external_ip",
                ip,
                "anylog_server_port",
                Integer.toString(launch.peerPort()),
                "anylog_rest_port",
                Integer.toString(launch.restPort())));
        launch.find("master").ifPresent(masters -> defaults.put("ledger_conn", masters));
        launch.find("cluster").ifPresent(cluster -> defaults.put("cluster_name", cluster));
    }

    @Override
    public Optional<String> find(String name) {
        SecretGuard.refuseSecret(name);
        return findSecret(name);
    }

    @Override
    public Optional<String> findMasked(String name) {
        return findSecret(name).map(value -> maskedValue(name, value, secretPatterns()));
    }

    @Override
    public Optional<String> findSecret(String name) {
        return Optional.ofNullable(directoryEntries().get(name))
                .or(() -> settings.find(SETTINGS_KIND, name)
                        .filter(saved ->
                                saved.getOrDefault(REPLACED_DEFAULT, "").equals(defaults.getOrDefault(name, ""))
                                        || !defaults.containsKey(name))
                        .map(saved -> saved.get(VALUE)))
                .or(() -> listenerEntry(name))
                .or(() -> Optional.ofNullable(defaults.get(name)));
    }

    /** Reads the address entries from the live listeners, since {@code run tcp server} can move them. */
    private Optional<String> listenerEntry(String name) {
        try {
            return switch (name) {
                case "ip", "external_ip" -> listeners.peer().map(Address::host);
                case "anylog_server_port" -> listeners.peer().map(address -> Integer.toString(address.port()));
                case "anylog_rest_port" -> listeners.rest().map(address -> Integer.toString(address.port()));
                default -> Optional.empty();
            };
        } catch (TarnException httpBundleStopped) {
            return Optional.empty();
        }
    }

    /** An empty value removes the entry. */
    @Override
    public synchronized void set(String name, String value) {
        if (!NAME_PATTERN.matcher(name).matches()) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX, "'" + name + "' cannot be a dictionary key. Use letters, digits and _.");
        }
        String path = directoryEntries().get(name);
        if (path != null) {
            if (!path.equals(value)) {
                throw new TarnException(
                        ErrorCode.BAD_OPTION,
                        "!" + name + " follows the node's home. To move it, run 'set anylog home [directory]' and then"
                                + " 'create work directories'.");
            }
        } else if (value.isEmpty()) {
            settings.remove(SETTINGS_KIND, name);
        } else {
            checkCapacity(name, value);
            settings.put(SETTINGS_KIND, name, Map.of(VALUE, value, REPLACED_DEFAULT, defaults.getOrDefault(name, "")));
        }
    }

    @Override
    public Map<String, String> all() {
        Map<String, String> all = new TreeMap<>();
        List<Pattern> secrets = secretPatterns();
        Stream.of(
                        defaults.keySet(),
                        directoryEntries().keySet(),
                        settings.all(SETTINGS_KIND).keySet())
                .flatMap(Set::stream)
                .forEach(name -> findSecret(name).ifPresent(value -> all.put(name, maskedValue(name, value, secrets))));
        return all;
    }

    private String maskedValue(String name, String value, List<Pattern> secrets) {
        if (directoryEntries().containsKey(name)) {
            return value;
        }
        return SecretGuard.isSecret(name) ? SecretGuard.MASK : mask(value, secrets);
    }

    /** Masks the passwords in a message, including those that were substituted for a {@code !name}. */
    public String mask(String message) {
        return mask(message, secretPatterns());
    }

    private static String mask(String text, List<Pattern> secrets) {
        String masked = SecretGuard.mask(text);
        for (Pattern secret : secrets) {
            masked = secret.matcher(masked).replaceAll(SecretGuard.MASK);
        }
        return masked;
    }

    private List<Pattern> secretPatterns() {
        return settings.all(SETTINGS_KIND).entrySet().stream()
                .filter(entry -> SecretGuard.isSecret(entry.getKey()))
                .map(entry -> entry.getValue().getOrDefault(VALUE, ""))
                .filter(secret -> secret.length() >= MIN_MASKED_LENGTH)
                .map(secret -> Pattern.compile("(?<!\\w)" + Pattern.quote(secret) + "(?!\\w)"))
                .toList();
    }

    private void checkCapacity(String name, String value) {
        long size = (long) name.length() + value.length();
        for (Map.Entry<String, Map<String, String>> entry :
                settings.all(SETTINGS_KIND).entrySet()) {
            if (!entry.getKey().equals(name)) {
                size += ENTRY_OVERHEAD
                        + entry.getKey().length()
                        + entry.getValue().getOrDefault(VALUE, "").length();
            }
        }
        if (size > capacity) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "The dictionary is limited to %d characters (tarn.limit.dictionary). Remove entries with: name = \"\""
                            .formatted(capacity));
        }
    }

    public long capacity() {
        return capacity;
    }

    private Map<String, String> directoryEntries() {
        WorkDirectoryTree tree = home.currentTree();
        DirectoryEntries cached = directoryEntries;
        if (cached == null || !cached.tree().equals(tree)) {
            cached = DirectoryEntries.of(tree);
            directoryEntries = cached;
        }
        return cached.byKey();
    }

    private record DirectoryEntries(WorkDirectoryTree tree, Map<String, String> byKey) {
        static DirectoryEntries of(WorkDirectoryTree tree) {
            Map<String, String> byKey = new HashMap<>();
            for (WorkDirectory which : WorkDirectory.values()) {
                byKey.put(which.key(), tree.displayPath(which).toString());
            }
            byKey.put("temp_dir", tree.directory(WorkDirectory.TEMPORARY).toString());
            byKey.put("anylog_path", tree.home().toString());
            Path ledger = tree.directory(WorkDirectory.BLOCKCHAIN).resolve("blockchain.json");
            byKey.put("blockchain_file", ledger.toString());
            return new DirectoryEntries(tree, byKey);
        }
    }
}
