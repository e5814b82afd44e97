package tarn.node.dispatch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Output;
import tarn.api.command.Reply;
import tarn.kit.json.Json;

/** Writes a command's reply as text, a table or JSON. */
final class ReplyPrinter {
    private static final String LINE_END = "\r\n";

    private ReplyPrinter() {}

    static void print(Reply reply, Output output) throws IOException {
        if (!(reply instanceof Reply.Done)) {
            byte[] bytes = render(reply).getBytes(UTF_8);
            output.open(reply instanceof Reply.Json ? Output.JSON : Output.TEXT, Map.of())
                    .write(bytes);
        }
    }

    private static String render(Reply reply) {
        if (reply instanceof Reply.Text textReply) {
            return textReply.text();
        }
        if (reply instanceof Reply.Json json) {
            return Json.toText(json.value());
        }
        if (reply instanceof Reply.Table table) {
            return renderTable(table);
        }
        if (reply instanceof Reply.Sections sections) {
            return sections.parts().stream().map(ReplyPrinter::render).collect(Collectors.joining(LINE_END));
        }
        return "";
    }

    private static String renderTable(Reply.Table table) {
        int[] widths = new int[table.titles().size()];
        widenColumns(table.titles(), widths);
        table.rows().forEach(row -> widenColumns(row, widths));
        StringBuilder text = new StringBuilder();
        appendRow(text, table.titles(), widths, ' ');
        for (int width : widths) {
            text.append("-".repeat(width)).append('|');
        }
        text.append(LINE_END);
        table.rows().forEach(row -> appendRow(text, row, widths, '|'));
        return text.toString();
    }

    private static void widenColumns(List<? extends @Nullable Object> row, int[] widths) {
        for (int i = 0; i < widths.length; i++) {
            for (String line : lines(row.get(i))) {
                widths[i] = Math.max(widths[i], width(line));
            }
        }
    }

    /** A cell of several lines makes its row that tall. */
    private static void appendRow(
            StringBuilder text, List<? extends @Nullable Object> row, int[] widths, char separator) {
        List<List<String>> cells = row.stream().map(ReplyPrinter::lines).toList();
        int height = cells.stream().mapToInt(List::size).max().orElse(0);
        for (int line = 0; line < height; line++) {
            for (int i = 0; i < widths.length; i++) {
                String part = line < cells.get(i).size() ? cells.get(i).get(line) : "";
                String padding = " ".repeat(widths[i] - width(part));
                text.append(row.get(i) instanceof Number ? padding + part : part + padding)
                        .append(separator);
            }
            text.append(LINE_END);
        }
    }

    private static List<String> lines(@Nullable Object cell) {
        return cell == null || cell.toString().isEmpty()
                ? List.of("")
                : cell.toString().lines().toList();
    }

    private static int width(String text) {
        return text.codePointCount(0, text.length());
    }
}
