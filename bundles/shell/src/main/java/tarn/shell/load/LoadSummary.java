package tarn.shell.load;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Prints the node's reply to each file, and the totals. */
final class LoadSummary {
    private final PrintStream out;
    private final boolean dryRun;
    private long files;
    private long rows;
    private long refusedRows;
    private long keptAsText;
    private long duplicateFiles;

    LoadSummary(PrintStream out, boolean dryRun) {
        this.out = out;
        this.dryRun = dryRun;
    }

    boolean hasRefusedRows() {
        return refusedRows > 0;
    }

    void add(UploadFile file, JsonNode reply) {
        files++;
        long goodRows = reply.path("rows").asLong();
        if (reply.path("duplicate").asBoolean()) {
            duplicateFiles++;
            out.println(file.path() + ": a duplicate. Its " + count(goodRows, "row") + " had been loaded already.");
            return;
        }
        long refused = reply.path("rejected").asLong();
        rows += goodRows;
        refusedRows += refused;
        String target = dryRun || file.target().isEmpty() ? "" : " into " + file.target();
        out.println(file.path() + ": " + loadedText(goodRows) + target + refusedText(refused));
        printReasons(reply.path("errors"), refused);
        if (dryRun) {
            reply.path("tables").forEach(this::printTable);
        } else {
            printKeptAsText(reply, "  ");
        }
    }

    /** Prints nothing for a single file, whose own lines say it all. */
    void printTotals(int allFiles) {
        if (allFiles > 1) {
            List<String> parts = new ArrayList<>(List.of(
                    "Total of " + count(allFiles, "file") + ": " + loadedText(rows) + refusedText(refusedRows)));
            if (keptAsText > 0) {
                parts.add(count(keptAsText, "value") + " kept as text");
            }
            if (duplicateFiles > 0) {
                parts.add(count(duplicateFiles, "duplicate file"));
            }
            if (files < allFiles) {
                parts.add(count(allFiles - files, "file") + " failed");
            }
            out.println(String.join(", ", parts));
        }
    }

    private void printReasons(JsonNode reasons, long refused) {
        reasons.forEach(reason -> out.println("  " + printable(reason.asText())));
        if (refused > reasons.size()) {
            out.printf(Locale.ROOT, "  and %,d more%n", refused - reasons.size());
        }
        if (refused > 0 && !dryRun) {
            out.println("  The refused rows are in !err_dir, with their reasons.");
        }
    }

    private void printTable(JsonNode table) {
        String timeColumn = table.path("time_column").asText();
        out.printf(
                "  %s.%s (%s table): %s, time column %s%n",
                table.path("dbms").asText(),
                table.path("table").asText(),
                table.path("new").asBoolean() ? "new" : "existing",
                count(table.path("rows").asLong(), "row"),
                timeColumn);
        int width = table.path("columns").findValuesAsText("name").stream()
                .mapToInt(String::length)
                .max()
                .orElse(0);
        for (JsonNode column : table.path("columns")) {
            String name = column.path("name").asText();
            out.println("    " + name + " ".repeat(width - name.length() + 2)
                    + column.path("type").asText());
        }
        printKeptAsText(table, "    ");
    }

    private void printKeptAsText(JsonNode reply, String indent) {
        reply.path("kept_as_text").properties().forEach(column -> {
            keptAsText += column.getValue().asLong();
            out.println(indent + count(column.getValue().asLong(), "value") + " kept as text in " + column.getKey());
        });
    }

    private String loadedText(long count) {
        return count(count, "row") + (dryRun ? " would load" : " loaded");
    }

    private String refusedText(long count) {
        return count == 0 ? "" : String.format(Locale.ROOT, ", %,d %s", count, dryRun ? "would be refused" : "refused");
    }

    private static String count(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }

    /** A reason quotes the file, whose control characters must not reach the terminal. */
    static String printable(String reason) {
        return reason.replaceAll("\\p{Cc}", " ");
    }
}
