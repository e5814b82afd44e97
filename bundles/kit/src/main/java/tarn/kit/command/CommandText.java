package tarn.kit.command;

import java.util.ArrayList;
import java.util.List;

/** A command as it is typed in a script or at the console: with comments, and over several lines inside {@code <…>}. */
public final class CommandText {
    private final StringBuilder text = new StringBuilder();
    private final int line;
    private char openQuote;

    private CommandText(int line) {
        this.line = line;
    }

    /** The commands in a text. Only the last can be {@linkplain #isOpen() open}. */
    public static List<CommandText> split(String lines) {
        List<CommandText> commands = new ArrayList<>();
        int lineNumber = 1;
        CommandText command = new CommandText(lineNumber);
        for (String line : lines.lines().toList()) {
            command.appendLine(line);
            lineNumber++;
            if (!command.isOpen()) {
                commands.add(command);
                command = new CommandText(lineNumber);
            }
        }
        commands.add(command);
        commands.removeIf(each -> each.text.isEmpty());
        return commands;
    }

    /** Whether more lines must follow before the text can be run. */
    public static boolean endsOpen(String lines) {
        return split(lines).stream().anyMatch(CommandText::isOpen);
    }

    /** The line that the command starts on, counted from 1. */
    public int line() {
        return line;
    }

    /**
     * Appends a line without its comment. A {@code #} inside a word or after {@code =} is text, as in an MQTT topic.
     */
    private void appendLine(String line) {
        char lastVisible = ' ';
        int at = 0;
        for (; at < line.length(); at++) {
            char c = line.charAt(at);
            char before = at == 0 ? ' ' : line.charAt(at - 1);
            if (openQuote != 0) {
                at += c == '\\' ? 1 : 0;
                openQuote = c == openQuote ? 0 : openQuote;
            } else if ((c == '"' || c == '\'') && CommandTokenizer.opensQuote(before)) {
                openQuote = c;
            } else if (c == '#' && Character.isWhitespace(before) && lastVisible != '=') {
                break;
            }
            lastVisible = Character.isWhitespace(c) ? lastVisible : c;
        }
        String kept = line.substring(0, Math.min(at, line.length()));
        if (text.isEmpty()) {
            kept = kept.stripLeading();
        } else if (openQuote != 0 || !kept.isBlank()) {
            text.append('\n');
        }
        text.append(openQuote == 0 ? kept.stripTrailing() : kept);
    }

    /** Whether the command began with {@code <} and no line has yet ended with a {@code >} outside quotes. */
    public boolean isOpen() {
        return !text.isEmpty() && text.charAt(0) == '<' && (openQuote != 0 || text.charAt(text.length() - 1) != '>');
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
