package tarn.launcher.framework;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.logging.ConsoleHandler;
import java.util.logging.FileHandler;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import tarn.launcher.config.LaunchException;
import tarn.launcher.config.LaunchProperties;

/**
 * Writes what bundles log through SLF4J to rotating files, and the most severe entries to standard error. The start
 * script names this class as the JDK's log manager.
 */
public final class NodeLogManager extends LogManager {
    /** The JDK would close the handlers as shutdown begins, and lose what the bundles log while they stop. */
    @Override
    public void reset() {}

    public static void start(Path directory, LaunchProperties properties) throws IOException {
        Level level = parseLevel(properties, "tarn.log.level");
        Logger root = Logger.getLogger("");
        for (Handler standard : root.getHandlers()) {
            root.removeHandler(standard);
        }
        // Libraries log routine work at INFO, which is shown only when Tarn logs at debug level. The loggers always
        // pass warnings, which the memory watchdog needs, and the handlers filter them.
        root.setLevel(level.equals(Level.FINE) ? Level.INFO : Level.WARNING);
        TarnLoggerHolder.LOGGER.setLevel(level.intValue() > Level.WARNING.intValue() ? Level.WARNING : level);

        Handler files = new FileHandler(
                directory.toString().replace("%", "%%") + "/tarn-%g.log",
                (long) properties.number("tarn.log.megabytes", 10_000) << 20,
                properties.number("tarn.log.files", 1000),
                true);
        files.setLevel(level);
        files.setEncoding("UTF-8");
        files.setFormatter(new LogLineFormatter(true));
        root.addHandler(files);

        Handler console = new ConsoleHandler();
        Level consoleLevel = parseLevel(properties, "tarn.log.console");
        console.setLevel(consoleLevel.intValue() > level.intValue() ? consoleLevel : level);
        console.setFormatter(new LogLineFormatter(false));
        root.addHandler(console);
    }

    private static Level parseLevel(LaunchProperties properties, String key) {
        return switch (properties.text(key).toLowerCase(Locale.ROOT)) {
            case "off" -> Level.OFF;
            case "error" -> Level.SEVERE;
            case "warn" -> Level.WARNING;
            case "info" -> Level.INFO;
            case "debug" -> Level.FINE;
            default ->
                throw LaunchException.misuse(
                        key + " must be off, error, warn, info or debug, not '" + properties.text(key) + "'.");
        };
    }

    /** Holds a strong reference, since an unreferenced logger is garbage-collected and loses its level. */
    private static final class TarnLoggerHolder {
        static final Logger LOGGER = Logger.getLogger("tarn");
    }

    private static final class LogLineFormatter extends Formatter {
        private final boolean withStackTraces;

        LogLineFormatter(boolean withStackTraces) {
            this.withStackTraces = withStackTraces;
        }

        @Override
        public String format(LogRecord entry) {
            StringWriter line = new StringWriter();
            // Continuation lines are indented, so that text quoted from a caller cannot forge a log entry.
            String message = String.valueOf(formatMessage(entry)).replace("\n", "\n\t");
            line.append(String.join(
                    " ",
                    entry.getInstant().truncatedTo(ChronoUnit.MILLIS).toString(),
                    entry.getLevel().getName(),
                    entry.getLoggerName(),
                    message));
            if (entry.getThrown() != null && withStackTraces) {
                entry.getThrown().printStackTrace(new PrintWriter(line.append('\n')));
                return line.toString();
            }
            return line + (entry.getThrown() == null ? "" : ": " + entry.getThrown()) + "\n";
        }
    }
}
