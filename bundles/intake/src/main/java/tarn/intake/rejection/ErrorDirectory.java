package tarn.intake.rejection;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.IngestRequest;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.kit.concurrent.BoundedCache;
import tarn.kit.io.ContentHash;
import tarn.kit.io.DurableFiles;

/**
 * Saves rejected rows, messages and files, each with a file of reasons beside it. The names are valid in the watch
 * directory, so a corrected file can be moved there.
 */
public final class ErrorDirectory {
    private static final String REASON_EXTENSION = ".reason";

    /** Leaves room for the error tag and the extensions within the 255 bytes of a file name. */
    static final int MAX_STEM_BYTES = 215;

    /** A shared file takes no more once it is this large or this old. */
    private static final long SHARED_BYTES = 1 << 20;

    private static final Duration SHARED_AGE = Duration.ofDays(30);
    private static final int MAX_REMEMBERED = 4_096;

    private final Home home;
    private final RejectionLog rejectionLog;
    private final ErrorFileLimit limit;

    /** By what its rows have in common, the file that the next such rows join. */
    private final BoundedCache<String, SharedErrorFile> sharedFiles = new BoundedCache<>(MAX_REMEMBERED);

    /** By a request's name, the shared file that has its rows. A resend adds nothing to it. */
    private final BoundedCache<String, SharedErrorFile> savedRequests = new BoundedCache<>(MAX_REMEMBERED);

    private record SharedErrorFile(Path path, Instant begun) {}

    public ErrorDirectory(Home home, RejectionLog rejectionLog, ErrorFileLimit limit) {
        this.home = home;
        this.rejectionLog = rejectionLog;
        this.limit = limit;
    }

    RejectionLog log() {
        return rejectionLog;
    }

    /**
     * Saves the rejected rows of a watched file or a large body, and returns their file. The nth line of the reasons
     * belongs to the nth row.
     *
     * @param preamble what the file begins with
     */
    synchronized Path addRows(ErrorFileName name, String preamble, InputStream rows, InputStream reasons)
            throws IOException {
        Path file = path(name.stem(), errorTag(ErrorCode.BAD_DATA, currentHourStart()), "." + name.extension());
        long before = ErrorFileLimit.sizeOf(file);
        DurableFiles.write(reasonFileOf(file), reasons::transferTo);
        DurableFiles.write(file, after(preamble, rows)::transferTo);
        limit.afterWrite(file, before);
        return file;
    }

    /**
     * Adds the rejected rows of a small request or a stream to a file that is named for the first such request, and
     * returns it. Otherwise a faulty sensor would make a file each second.
     */
    synchronized Path addSharedRows(ErrorFileName name, String preamble, InputStream rows, InputStream reasons)
            throws IOException {
        String extension = "." + name.extension();
        String request = ContentHash.of(name.stem() + extension + preamble);
        SharedErrorFile file = name.hash().equals(IngestRequest.NONE) ? null : savedRequests.get(request);
        if (file == null || !Files.exists(file.path())) {
            String key = ContentHash.of(name.with(IngestRequest.NONE, Map.of()).stem() + extension + preamble);
            file = addShared(key, name.stem(), extension, preamble, rows, reasons);
            savedRequests.put(request, file);
        }
        return file.path();
    }

    private SharedErrorFile addShared(
            String key, String stem, String extension, String preamble, InputStream rows, InputStream reasons)
            throws IOException {
        SharedErrorFile file = sharedFiles.get(key);
        InputStream content = rows;
        if (file == null || !hasRoom(file)) {
            file = new SharedErrorFile(unusedPath(stem, ErrorCode.BAD_DATA, extension), Instant.now());
            content = after(preamble, rows);
        }
        long before = ErrorFileLimit.sizeOf(file.path());
        // If this append is torn, the next must not follow it.
        sharedFiles.put(key, new SharedErrorFile(file.path(), Instant.MIN));
        append(reasonFileOf(file.path()), reasons);
        append(file.path(), content);
        sharedFiles.put(key, file);
        limit.afterWrite(file.path(), before);
        return file;
    }

    private static boolean hasRoom(SharedErrorFile file) {
        return Files.exists(file.path())
                && ErrorFileLimit.sizeOf(file.path()) < SHARED_BYTES
                && file.begun().isAfter(Instant.now().minus(SHARED_AGE));
    }

    private static InputStream after(String preamble, InputStream rows) {
        return new SequenceInputStream(new ByteArrayInputStream(preamble.getBytes(UTF_8)), rows);
    }

    /** Saves a message that is not JSON, or that no table accepts. Such messages share files by topic. */
    public synchronized void addMessage(String topic, byte[] message, String reason) throws IOException {
        String stem = SafeFileNames.sanitise(topic);
        InputStream content =
                new SequenceInputStream(new ByteArrayInputStream(message), new ByteArrayInputStream(line("")));
        Path file = addShared(stem + ".txt", stem, ".txt", "", content, new ByteArrayInputStream(line(reason)))
                .path();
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
        while (Files.exists(reasonFileOf(path(stem, errorTag(code, second), extension)))
                || Files.exists(path(stem, errorTag(code, second), extension))) {
            second++;
        }
        return path(stem, errorTag(code, second), extension);
    }

    /** Saves a file that failed as a whole. */
    public void addFile(Path file, DurableFiles.FileContent content, String dbms, String table, String reason)
            throws IOException {
        long before = ErrorFileLimit.sizeOf(file);
        DurableFiles.write(reasonFileOf(file), out -> out.write(line(reason)));
        DurableFiles.write(file, content);
        limit.afterWrite(file, before);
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

    /** Whether a file holds the reasons of one that is still there. */
    static boolean explainsAnother(Path file) {
        String name = file.toString();
        return name.endsWith(REASON_EXTENSION)
                && Files.exists(Path.of(name.substring(0, name.length() - REASON_EXTENSION.length())));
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
