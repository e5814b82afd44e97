package tarn.shell.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tarn.api.decode.InputOptions;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.IngestRequest;
import tarn.kit.load.InputOptionsCodec;

/** A file to send, with the parameters of its PUT: the flags, and otherwise what its name says. */
record UploadFile(Path path, long size, boolean gzip, Map<String, String> parameters) {
    private static final Pattern NAME = Pattern.compile(
            "(?<stem>.+?)(?:\\.err_(?:\\d+\\.\\d+|cut))?(?:\\.(?!gz$)(?<type>[^.]+))?(?<gzip>\\.gz)?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    /** The parameter that each section of a name gives. The hash is worked out afresh. */
    private static final List<String> SECTIONS = List.of("dbms", "table", "source", "", "instructions");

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
        Matcher name = NAME.matcher(String.valueOf(path.getFileName()));
        if (!Files.isRegularFile(path) || !Files.isReadable(path) || !name.matches()) {
            throw misuse(path + " is not a readable file.");
        }
        String type = flags.getOrDefault("type", name.group("type"));
        if (type == null) {
            throw misuse(path + " has no extension. Give its format, as in: --type csv");
        }
        boolean namesTables = LINE_PROTOCOL.contains(type.toLowerCase(Locale.ROOT));
        Map<String, String> parameters = readStem(name.group("stem"), namesTables);
        parameters.putAll(flags);
        parameters.put("type", type.toLowerCase(Locale.ROOT));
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
        return new UploadFile(path, path.toFile().length(), name.group("gzip") != null, parameters);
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
        return parameters.get("dbms") + (parameters.containsKey("table") ? "." + parameters.get("table") : "");
    }

    /** Reads a name as the watch directory does, except that a single section is the table. */
    private static Map<String, String> readStem(String stem, boolean namesTables) {
        Map<String, String> parameters = new TreeMap<>(InputOptionsCodec.fromFileName(stem, OPTIONS));
        String[] sections = InputOptionsCodec.withoutOptions(stem, OPTIONS).split("\\.", -1);
        if (sections.length == 1 && !namesTables) {
            parameters.put("table", sections[0]);
            return parameters;
        }
        for (int i = 0; i < Math.min(sections.length, SECTIONS.size()); i++) {
            if (!SECTIONS.get(i).isEmpty() && !sections[i].isEmpty() && !sections[i].equals(IngestRequest.NONE)) {
                parameters.put(SECTIONS.get(i), sections[i]);
            }
        }
        if (namesTables && !parameters.containsKey("instructions")) {
            parameters.remove("table");
        }
        return parameters;
    }

    private static TarnException misuse(String message) {
        return new TarnException(ErrorCode.BAD_OPTION, message);
    }
}
