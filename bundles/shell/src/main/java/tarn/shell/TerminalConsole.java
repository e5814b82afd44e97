package tarn.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOError;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.jline.reader.Candidate;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Variables;
import tarn.kit.command.CommandText;

/** Reads commands from the terminal and prints their replies. JLine is loaded only when this class is used. */
final class TerminalConsole implements Closeable {
    private static final Pattern EXIT_CONSOLE = Pattern.compile("(?i)exit|quit");
    private static final Pattern EXIT_NODE = Pattern.compile("(?i)exit\\s+node");

    private final ShellSession session;
    private final Terminal terminal;
    private final LineReader reader;
    private final NewlineTerminatingOutput output;
    private boolean stopped;
    private boolean busy;

    TerminalConsole(ShellSession session, Path historyFile) throws IOException {
        this.session = session;
        terminal = openTerminal();
        output = new NewlineTerminatingOutput(terminal.output());
        // Quotes and backslashes are passed through, for the command to parse.
        Parser words = new DefaultParser().quoteChars(new char[0]).escapeChars(null);
        reader = LineReaderBuilder.builder()
                .terminal(terminal)
                .parser((text, cursor, context) -> {
                    if (context == Parser.ParseContext.ACCEPT_LINE && CommandText.endsOpen(text)) {
                        throw new EOFError(-1, -1, "The command goes on", ">");
                    }
                    return words.parse(text, cursor, context);
                })
                .completer((unused, line, candidates) -> complete(line, candidates))
                .history(new MaskedHistory())
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.INSERT_TAB, true)
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "%P > ")
                .build();
        if (MaskedHistory.createIfWritable(historyFile)) {
            reader.setVariable(LineReader.HISTORY_FILE, historyFile);
        }
    }

    /** Returns true when the user leaves, and false after {@link #stop()}. */
    boolean runLoop() throws IOException {
        while (setBusy(false)) {
            String typed;
            try {
                typed = reader.readLine(session.dictionary().getOrDefault(Variables.NODE_NAME, "tarn") + "> ");
            } catch (UserInterruptException lineAbandoned) {
                continue;
            } catch (EndOfFileException | IOError noMoreInput) {
                return setBusy(false);
            }
            for (CommandText command : CommandText.split(typed)) {
                String line = command.toString();
                if (!setBusy(true)) {
                    return false;
                }
                if (EXIT_CONSOLE.matcher(line).matches()) {
                    return true;
                }
                if (!run(line)) {
                    // The rest of a pasted block may depend on it.
                    break;
                }
                if (EXIT_NODE.matcher(line).matches()) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Asks the console to end. Returns true if it is waiting for input, and so its thread must be interrupted. */
    synchronized boolean stop() {
        stopped = true;
        return !busy;
    }

    void printLine(String text) throws IOException {
        try (output) {
            output.write(text.getBytes(UTF_8));
        }
    }

    @Override
    public void close() throws IOException {
        // Restoring the terminal waits for stty, which an interrupted thread cannot do.
        boolean interrupted = Thread.interrupted();
        terminal.close();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns false once the console has been asked to stop. */
    private synchronized boolean setBusy(boolean running) {
        busy = running;
        return !stopped;
    }

    private boolean run(String line) throws IOException {
        Cancellation cancellation = new Cancellation();
        terminal.handle(
                Terminal.Signal.INT,
                signal -> cancellation.cancel(new TarnException(ErrorCode.CANCELLED, "Cancelled.")));
        try (output) {
            session.route(line, output, cancellation);
            return true;
        } catch (IOException | RuntimeException failure) {
            printLine("Error: " + TarnException.of("run the command", failure).getMessage());
            return false;
        }
    }

    private void complete(ParsedLine line, List<Candidate> candidates) {
        String before = line.line().substring(0, line.cursor() - line.wordCursor());
        for (String word : CommandCompleter.candidates(before, line.word(), session)) {
            // No space is added after a dictionary key, since a path often follows it.
            candidates.add(new Candidate(word, word, null, null, null, null, !word.startsWith("!")));
        }
    }

    /** JLine finds its terminal providers through the context class loader. */
    private static Terminal openTerminal() throws IOException {
        Thread thread = Thread.currentThread();
        ClassLoader previous = thread.getContextClassLoader();
        thread.setContextClassLoader(Terminal.class.getClassLoader());
        try {
            return TerminalBuilder.builder()
                    .system(true)
                    .jna(false)
                    .jansi(false)
                    .dumb(true)
                    .encoding(UTF_8)
                    .signalHandler(Terminal.SignalHandler.SIG_IGN)
                    .build();
        } finally {
            thread.setContextClassLoader(previous);
        }
    }
}
