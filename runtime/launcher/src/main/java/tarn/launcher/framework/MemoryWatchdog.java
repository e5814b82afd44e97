package tarn.launcher.framework;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import tarn.launcher.config.LaunchException;

/**
 * Halts a node that has run out of memory and cannot recover, so that its supervisor restarts it. A clean shutdown
 * would need memory too, and everything that the node has acknowledged is already on disk.
 */
final class MemoryWatchdog extends Handler {
    private static final Logger LOG = Logger.getLogger(MemoryWatchdog.class.getName());
    private static final String OUT_OF_MEMORY_MESSAGE =
            "The node has run out of memory, and ends now. Raise -Xmx in JAVA_OPTS.";
    private static final byte[] OUT_OF_MEMORY_LINE =
            ("tarn: " + OUT_OF_MEMORY_MESSAGE + "\n").getBytes(StandardCharsets.UTF_8);
    private static final int FULL_PERCENT = 90;
    private static final int SAMPLES = 30;
    private static final int SAMPLES_PER_COLLECTION = 10;
    private static final int MAX_CAUSE_DEPTH = 20;

    private final Duration fullHeapTimeout;

    /** Released before halting, to make room for the final log message. */
    @SuppressWarnings("UnusedVariable")
    private volatile byte @Nullable [] reserve = new byte[128 << 10];

    private MemoryWatchdog(Duration fullHeapTimeout) {
        this.fullHeapTimeout = fullHeapTimeout;
    }

    /** @param fullHeapTimeout how long the heap may stay full */
    static void start(Duration fullHeapTimeout) {
        MemoryWatchdog watchdog = new MemoryWatchdog(fullHeapTimeout);
        Thread main = Thread.currentThread();
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            // A dead thread is not restarted, and its work stays half done.
            if (isOutOfMemory(failure)) {
                watchdog.halt(OUT_OF_MEMORY_MESSAGE, failure);
            } else if (thread.equals(main)) {
                watchdog.halt("The launcher failed, and the node ends now.", failure);
            }
            LOG.log(Level.SEVERE, "Thread " + thread.getName() + " ended unexpectedly", failure);
        });
        Logger.getLogger("").addHandler(watchdog);
        Thread thread = new Thread(watchdog::watchHeap, "tarn-memory");
        thread.setDaemon(true);
        thread.start();
    }

    /** Watches the log for an {@code OutOfMemoryError} that was caught but has done permanent damage. */
    @Override
    public void publish(LogRecord entry) {
        Throwable failure = entry.getThrown();
        if (failure == null || reserve == null || !isOutOfMemory(failure)) {
            return;
        }
        // Jetty does not replace a dead selector, or an acceptor whose pool thread has died.
        String logger = String.valueOf(entry.getLoggerName());
        if (brokeClassInitialisation(failure)
                || logger.endsWith(".ManagedSelector")
                || logger.startsWith("org.eclipse.jetty.util.thread")) {
            halt(OUT_OF_MEMORY_MESSAGE, failure);
        }
    }

    /** Also matches by text, which is how the JVM reports a class whose initialiser failed earlier. */
    private static boolean isOutOfMemory(Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSE_DEPTH; depth++, cause = cause.getCause()) {
            if (cause instanceof OutOfMemoryError
                    || (cause instanceof ExceptionInInitializerError
                            && String.valueOf(cause.getMessage()).contains("OutOfMemoryError"))) {
                return true;
            }
        }
        return false;
    }

    /** A class whose initialiser has failed can never be used again. */
    private static boolean brokeClassInitialisation(Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSE_DEPTH; depth++, cause = cause.getCause()) {
            if (cause instanceof LinkageError) {
                return true;
            }
            for (StackTraceElement frame : cause.getStackTrace()) {
                if (frame.getMethodName().equals("<clinit>")) {
                    return true;
                }
            }
        }
        return false;
    }

    /** A heap that stays full causes endless collections, or fails every request. This loop allocates nothing. */
    private void watchHeap() {
        Runtime runtime = Runtime.getRuntime();
        long intervalMillis = fullHeapTimeout.toMillis() / SAMPLES;
        try {
            for (int fullSamples = 0; fullSamples < SAMPLES; ) {
                Thread.sleep(intervalMillis);
                if (fullSamples % SAMPLES_PER_COLLECTION == SAMPLES_PER_COLLECTION - 1) {
                    System.gc();
                }
                long used = runtime.totalMemory() - runtime.freeMemory();
                fullSamples = used > runtime.maxMemory() / 100 * FULL_PERCENT ? fullSamples + 1 : 0;
            }
            halt(OUT_OF_MEMORY_MESSAGE, null);
        } catch (InterruptedException ending) {
            Thread.currentThread().interrupt();
        }
    }

    private void halt(String reason, @Nullable Throwable failure) {
        reserve = null;
        try {
            LOG.log(Level.SEVERE, reason, failure);
        } catch (OutOfMemoryError | LinkageError noRoomToLog) {
            System.err.write(OUT_OF_MEMORY_LINE, 0, OUT_OF_MEMORY_LINE.length);
        } finally {
            Runtime.getRuntime().halt(LaunchException.FAILURE);
        }
    }

    @Override
    public void flush() {
        // It keeps no records.
    }

    @Override
    public void close() {
        // It lasts as long as the process.
    }
}
