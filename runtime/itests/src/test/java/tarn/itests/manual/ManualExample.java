package tarn.itests.manual;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * A fenced block that can be run. Its info string says how: {@code sh} in a shell, {@code sql} as a query of the
 * database {@code plant}, and none as commands. Any other, such as {@code text} or {@code sh no-run}, leaves the block
 * out.
 *
 * @param result the table that a query must print, from a block fenced as {@code text result} that follows it; or empty
 */
record ManualExample(String page, String language, String text, String result) {
    private static final Pattern FENCE =
            Pattern.compile("(?ms)^ *```([^\n]*)\n(.*?)^ *```$(?:\\s*^```text result\n(.*?)^```$)?");
    private static final Pattern COMMAND = Pattern.compile("(?m)^<((?s:.*?))>$|^([^#\n].*)$");

    static List<ManualExample> of(Path page) throws IOException {
        return FENCE.matcher(Files.readString(page))
                .results()
                .filter(block -> List.of("sh", "sql", "").contains(block.group(1)))
                .map(block -> new ManualExample(
                        page.getFileName().toString(),
                        block.group(1),
                        block.group(2),
                        Objects.requireNonNullElse(block.group(3), "")))
                .toList();
    }

    /** A line each, or several between {@code <} and {@code >}. */
    List<String> commands() {
        if (language.equals("sql")) {
            return List.of("sql plant " + (result.isEmpty() ? "" : "format=table and stat=false ") + text);
        }
        return COMMAND.matcher(text)
                .results()
                .map(command -> command.group(command.group(1) == null ? 2 : 1))
                .toList();
    }

    @Override
    public String toString() {
        return page + ": " + text.lines().findFirst().orElse("");
    }
}
