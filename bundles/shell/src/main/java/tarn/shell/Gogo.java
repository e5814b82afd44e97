package tarn.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Converter;
import org.apache.felix.service.command.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Felix's own shell language, for looking into the framework. */
final class Gogo {
    private final CommandProcessor processor;

    Gogo(CommandProcessor processor) {
        this.processor = processor;
    }

    Set<String> commands() {
        try (CommandSession session = open(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))) {
            return ((Collection<?>) session.get(".commands"))
                    .stream().map(String::valueOf).collect(Collectors.toCollection(TreeSet::new));
        }
    }

    void run(String line, OutputStream stream, Cancellation cancellation) {
        PrintStream out = new PrintStream(stream, true, UTF_8);
        CommandSession session = open(out);
        Cancellation.Registration interruption =
                cancellation.onCancel(() -> session.jobs().forEach(job -> job.interrupt()));
        try (session;
                interruption) {
            Object result = session.execute(line);
            if (result != null) {
                out.println(session.format(result, Converter.INSPECT));
            }
        } catch (Exception failure) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX, "Gogo failed: " + failure + ". Run 'felix:help' for its commands.", failure);
        }
    }

    private CommandSession open(PrintStream out) {
        CommandSession session = processor.createSession(InputStream.nullInputStream(), out, out);
        session.put("grep", (Function) (unused, arguments) -> grep(arguments));
        return session;
    }

    /** Gogo's own grep comes with its own console, which cannot take a node's commands. In a pipe, Gogo swaps the streams. */
    private static @Nullable Object grep(List<Object> arguments) {
        if (arguments.size() != 1) {
            throw new IllegalArgumentException("grep takes one regular expression, as in: lb | grep tarn");
        }
        new BufferedReader(new InputStreamReader(System.in, UTF_8))
                .lines()
                .filter(Pattern.compile(String.valueOf(arguments.get(0))).asPredicate())
                .forEach(System.out::println);
        return null;
    }
}
