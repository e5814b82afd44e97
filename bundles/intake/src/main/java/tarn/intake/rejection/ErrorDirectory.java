package tarn.intake.rejection;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.IngestRequest;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.kit.io.DurableFiles;

/**
 * Saves rejected rows, messages and files, each with a file of reasons beside it. The names are valid in the watch
 * directory, so a corrected file can be moved there.
 */
public final class ErrorDirectory {
    private static final String REASON_EXTENSION = ".reason";

    /** Leaves room for the error tag and the extensions within the 255 bytes of a file name. */
    static final int MAX_STEM_BYTES = 215;

    private final Home home;
    private final RejectionLog rejectionLog;

    public ErrorDirectory(Home home, RejectionLog rejectionLog) {
        this.home = home;
        this.rejectionLog = rejectionLog;
    }

    RejectionLog log() {
        return rejectionLog;
    }

    /**
     * Saves rejected rows, and returns their file. The nth line of the reasons belongs to the nth row.
     *
     * @param shared whether to add to this hour's file. Streamed rows do, or a faulty sensor would create one every
     *     second.
     * @param preamble what the file begins with
     */
    synchronized Path addRows(
            ErrorFileName name, boolean shared, String preamble, InputStream rows, InputStream reasons)
            throws IOException {
        Path file = path(name.stem(), errorTag(ErrorCode.BAD_DATA, currentHourStart()), "." + name.extension());
        InputStream content = shared && Files.exists(file)
                ? rows
                : new SequenceInputStream(new ByteArrayInputStream(preamble.getBytes(UTF_8)), rows);
        if (shared) {
            append(reasonFileOf(file), reasons);
            append(file, content);
        } else {
            DurableFiles.write(reasonFileOf(file), reasons::transferTo);
            DurableFiles.write(file, content::transferTo);
        }
        return file;
    }

    /** Saves a message that is not JSON, or that no table accepts. Such messages share one file per hour. */
    public synchronized void addMessage(String topic, byte[] message, String reason) throws IOException {
        Path file = path(SafeFileNames.sanitise(topic), errorTag(ErrorCode.BAD_DATA, currentHourStart()), ".txt");
        append(reasonFileOf(file), new ByteArrayInputStream(line(reason)));
        append(file, new SequenceInputStream(new ByteArrayInputStream(message), new ByteArrayInputStream(line(""))));
        rejectionLog.increment("messages", 1);
        rejectionLog.add("", topic, reason, file);
    }

    /** Saves a publisher's batch that no operator will take. */
    public void addUnforwardedBatch(
            IngestRequest request, String extension, DurableFiles.FileContent content, TarnException cause)
            throws IOException {
        String hash = Objects.requireNonNullElse(request.key(), IngestRequest.NONE);
        String stem =
                ErrorFileName.of(request, request.table(), hash, extension).stem();
        addFile(
                unusedPath(stem, cause.code(), "." + extension),
                content,
                request.dbms(),
                request.table(),
                cause.getMessage());
    }

    /** A path that does not exist yet, for a file that failed with this code. */
    public synchronized Path unusedPath(String stem, ErrorCode code, String extension) {
        long second = Instant.now().getEpochSecond();
        while (Files.exists(path(stem, errorTag(code, second), extension))) {
            second++;
        }
        return path(stem, errorTag(code, second), extension);
    }

    /** Saves a file that failed as a whole. */
    public void addFile(Path file, DurableFiles.FileContent content, String dbms, String table, String reason)
            throws IOException {
        DurableFiles.write(reasonFileOf(file), out -> out.write(line(reason)));
        DurableFiles.write(file, content);
        rejectionLog.increment("files", 1);
        rejectionLog.add(dbms, table, reason, file);
    }

    public Path path(String stem, String errorTag, String extension) {
        return home.directory(WorkDirectory.ERROR)
                .resolve(SafeFileNames.shorten(stem, MAX_STEM_BYTES) + ".err_" + errorTag + extension);
    }

    public static Path reasonFileOf(Path file) {
        return file.resolveSibling(file.getFileName() + REASON_EXTENSION);
    }

    private static String errorTag(ErrorCode code, long epochSecond) {
        return code.number() + "." + epochSecond;
    }

    private static long currentHourStart() {
        return Instant.now().truncatedTo(ChronoUnit.HOURS).getEpochSecond();
    }

    static byte[] line(String text) {
        return (text.replace('\n', ' ').replace('\r', ' ') + "\n").getBytes(UTF_8);
    }

    private static void append(Path file, InputStream content) throws IOException {
        boolean isNew = Files.notExists(file);
        try (FileOutputStream out = new FileOutputStream(file.toFile(), true)) {
            content.transferTo(out);
            out.getFD().sync();
        }
        if (isNew) {
            DurableFiles.sync(Objects.requireNonNull(file.getParent()));
        }
    }
}
