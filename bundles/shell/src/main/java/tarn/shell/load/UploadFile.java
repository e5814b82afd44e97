package tarn.shell.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tarn.api.decode.InputOptions;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.load.FileNameParts;
import tarn.kit.load.InputOptionsCodec;
import tarn.kit.schema.IdentifierRules;

/** A file to send, with the parameters of its PUT: the flags, and otherwise what its name says. */
record UploadFile(Path path, long size, boolean gzip, Map<String, String> parameters) {
    private static final Set<String> OPTIONS = Set.of(
            InputOptions.ENCODING,
            InputOptions.TIME_FORMAT,
            InputOptions.TIMEZONE,
            InputOptions.ACCEPT_PARTIAL,
            "separator",
            "decimal",
            "precision");

    /** The name and the extension of the format whose lines name their own tables. */
    private static final Set<String> LINE_PROTOCOL = Set.of("line", "lp");

    /** Fails if the file cannot be read, or nothing says where its rows go. */
    static UploadFile of(Path path, Map<String, String> flags) {
        FileNameParts name = FileNameParts.of(String.valueOf(path.getFileName()));
        if (!Files.isRegularFile(path) || !Files.isReadable(path)) {
            throw misuse(path + " is not a readable file.");
        }
        String type = flags.getOrDefault("type", name.type()).toLowerCase(Locale.ROOT);
        if (type.isEmpty()) {
            throw misuse(path + " has no extension. Give its format, as in: --type csv");
        }
        boolean namesTables = LINE_PROTOCOL.contains(type);
        Map<String, String> parameters = readName(name, namesTables, flags.containsKey("instructions"));
        parameters.putAll(flags);
        parameters.put("type", type);
        // The node takes a blank value for none.
        parameters.replace("separator", "\t", "tab");

        if (!parameters.containsKey("instructions")) {
            if (!parameters.containsKey("dbms")) {
                throw misuse("Give the database for " + path + ", as in: --dbms plant");
            }
            if (namesTables && flags.containsKey("table")) {
                throw misuse(path + " is line protocol, whose measurements name the tables. Leave out --table.");
            }
        }
        return new UploadFile(path, path.toFile().length(), name.gzip(), parameters);
    }

    String query() {
        return parameters.entrySet().stream()
                .map(parameter -> parameter.getKey() + "=" + URLEncoder.encode(parameter.getValue(), UTF_8))
                .collect(Collectors.joining("&"));
    }

    /** The table or database that the rows go to; empty if a policy chooses it. */
    String target() {
        if (parameters.containsKey("instructions")) {
            return "";
        }
        return Stream.of(parameters.get("dbms"), parameters.get("table"))
                .filter(Objects::nonNull)
                .map(IdentifierRules::normalise)
                .collect(Collectors.joining("."));
    }

    /**
     * Reads a name as the watch directory does, except that a plain stem is the table, and never overrules a policy.
     */
    private static Map<String, String> readName(FileNameParts name, boolean namesTables, boolean mapped) {
        Map<String, String> parameters = new TreeMap<>(name.headers(OPTIONS));
        String stem = InputOptionsCodec.withoutOptions(name.stem(), OPTIONS);
        if (!stem.contains(".") && (mapped || !namesTables)) {
            parameters.clear();
            if (!mapped) {
                parameters.put("table", stem);
            }
        } else if (namesTables && !mapped && !parameters.containsKey("instructions")) {
            parameters.remove("table");
        }
        parameters.putAll(InputOptionsCodec.fromFileName(name.stem(), OPTIONS));
        return parameters;
    }

    private static TarnException misuse(String message) {
        return new TarnException(ErrorCode.BAD_OPTION, message);
    }
}
