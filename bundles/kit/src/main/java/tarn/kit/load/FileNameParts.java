package tarn.kit.load;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.load.IngestRequest;

/**
 * A data file's name, like {@code dbms.table[.source[.hash[.instructions[.member.id.date]]]][,option=value].csv[.gz]}.
 *
 * @param stem the name without its extension, and without the error tag that the error directory added
 * @param type the extension before any {@code .gz}, in lower case and without the dot; empty if there is none
 */
public record FileNameParts(String stem, String type, boolean gzip) {
    private static final Pattern NAME = Pattern.compile(
            "(?<stem>.*?)(?:\\.err_(?:\\d+\\.\\d+|cut))?(?:\\.(?!gz$)(?<type>[^.]+))?(?<gzip>\\.gz)?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    /** The PUT header that each section stands for. The hash is worked out afresh. */
    private static final List<String> SECTIONS = List.of("dbms", "table", "source", "", "instructions");

    public static FileNameParts of(String name) {
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            throw new IllegalStateException("Any text is a stem");
        }
        String type = Objects.requireNonNullElse(parts.group("type"), "");
        return new FileNameParts(parts.group("stem"), type.toLowerCase(Locale.ROOT), parts.group("gzip") != null);
    }

    /** The sections that are given, and not as {@code 0}, under the names of their PUT headers. */
    public Map<String, String> headers(Set<String> optionNames) {
        String[] sections = InputOptionsCodec.withoutOptions(stem, optionNames).split("\\.", -1);
        Map<String, String> headers = new TreeMap<>();
        for (int i = 0; i < Math.min(sections.length, SECTIONS.size()); i++) {
            if (!SECTIONS.get(i).isEmpty() && !sections[i].isEmpty() && !sections[i].equals(IngestRequest.NONE)) {
                headers.put(SECTIONS.get(i), sections[i]);
            }
        }
        return headers;
    }
}
