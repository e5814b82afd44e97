package tarn.shell.load;

import java.io.PrintStream;
import java.util.Locale;

/** Shows how much of a file has been sent, on one line of a terminal. */
final class ProgressBar {
    private static final int BAR_WIDTH = 30;

    /** A line that wraps cannot be redrawn, so the whole must fit in 80 columns. */
    private static final int MAX_NAME_LENGTH = 32;

    private static final String ERASE_LINE = "\r\033[K";

    private final PrintStream terminal;
    private int shownPercent = -1;

    ProgressBar(PrintStream terminal) {
        this.terminal = terminal;
    }

    synchronized void show(String name, long sentBytes, long totalBytes) {
        int percent = sentBytes >= totalBytes ? 100 : (int) (100 * sentBytes / totalBytes);
        if (percent == shownPercent) {
            return;
        }
        shownPercent = percent;
        int filled = percent * BAR_WIDTH / 100;
        terminal.printf(
                Locale.ROOT,
                "%s%s [%s%s] %3d%%%s",
                ERASE_LINE,
                name.substring(Math.max(0, name.length() - MAX_NAME_LENGTH)),
                "#".repeat(filled),
                " ".repeat(BAR_WIDTH - filled),
                percent,
                percent == 100 ? " waiting" : "");
        terminal.flush();
    }

    synchronized void clear() {
        shownPercent = -1;
        terminal.print(ERASE_LINE);
        terminal.flush();
    }
}
