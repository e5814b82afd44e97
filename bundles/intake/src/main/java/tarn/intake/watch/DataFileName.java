package tarn.intake.watch;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.IngestRequest;

/**
 * A name like {@code dbms.table[.source[.hash[.instructions[.member.id.date]]]].json[.gz]}.
 *
 * @param stem the name without its extension, and without the error tag that the error directory added
 */
record DataFileName(String stem, String extension) {
    private static final Pattern NAME_PATTERN = Pattern.compile(
            "([^.].*?)(?:\\.err_(?:\\d+\\.\\d+|cut))?(\\.(?:json|jsonl|ndjson|sql)(?:\\.gz)?)",
            Pattern.CASE_INSENSITIVE);
    private static final int SOURCE_PART = 2;
    private static final int INSTRUCTIONS_PART = 4;

    /** Empty if the name is not that of a data file. */
    static Optional<DataFileName> parse(Path file) {
        Matcher name = NAME_PATTERN.matcher(String.valueOf(file.getFileName()));
        return name.matches()
                ? Optional.of(new DataFileName(name.group(1), name.group(2).toLowerCase(Locale.ROOT)))
                : Optional.empty();
    }

    boolean isSql() {
        return extension.startsWith(".sql");
    }

    boolean isGzip() {
        return extension.endsWith(".gz");
    }

    /** Empty if the name gives none. */
    String dbms() {
        return part(0).equals(IngestRequest.NONE) ? "" : part(0);
    }

    String table() {
        return part(1).equals(IngestRequest.NONE) ? "" : part(1);
    }

    IngestRequest toRequest() {
        String instructions = isSql() ? IngestRequest.NONE : part(INSTRUCTIONS_PART);
        if (instructions.equals(IngestRequest.NONE) && (dbms().isEmpty() || table().isEmpty())) {
            throw new TarnException(
                    ErrorCode.BAD_DATA,
                    "The file's name does not say where its rows go. Name it like plant.pressure" + extension + ".");
        }
        return new IngestRequest(dbms(), table(), false, part(SOURCE_PART), instructions, ZoneId.systemDefault(), null);
    }

    private String part(int index) {
        String[] parts = stem.split("\\.", -1);
        return index < parts.length && !parts[index].isEmpty() ? parts[index] : IngestRequest.NONE;
    }
}
