package tarn.intake.refusal;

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
import java.util.List;
import java.util.Objects;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.Delivery;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.intake.rows.Target;
import tarn.kit.DurableFiles;

/** Keeps what was refused, each file with its reasons beside it, under a name that loads again in the watch directory. */
public final class ErrorDirectory {
    public static final String REASON = ".reason";

    /** Leaves room, within the 255 bytes of a file name, for the error's mark and the extensions. */
    private static final int LONGEST_STEM_BYTES = 215;

    private final Home home;
    private final RefusedRows recent;

    public ErrorDirectory(Home home, RefusedRows recent) {
        this.home = home;
        this.recent = recent;
    }

    /**
     * A body with a hash has a file of its own. Streamed rows share one an hour, or a faulty sensor would make a file a
     * second. The nth line of the reasons belongs to the nth row.
     */
    synchronized void addRows(
            Refusal refusal, InputStream rows, InputStream reasons, long count, List<BadRows.Reason> first)
            throws IOException {
        Path file = path(refusal.stem(), mark(ErrorCode.BAD_DATA, thisHour()), ".json");
        if (refusal.hash().equals(Delivery.NONE)) {
            append(reasonOf(file), reasons);
            append(file, rows);
        } else {
            DurableFiles.write(reasonOf(file), reasons::transferTo);
            DurableFiles.write(file, rows::transferTo);
        }
        recent.count("rows", count);
        for (BadRows.Reason reason : first) {
            Target target = reason.target();
            recent.add(
                    target == null ? refusal.dbms() : target.dbms(),
                    target == null ? refusal.table() : target.table(),
                    reason.text(),
                    file);
        }
    }

    /** Keeps a message that is not JSON, or that no table would take. Such messages share a file an hour. */
    public synchronized void addMessage(String topic, byte[] message, String reason) throws IOException {
        Path file = path(FileNames.safe(topic), mark(ErrorCode.BAD_DATA, thisHour()), ".txt");
        append(reasonOf(file), new ByteArrayInputStream(line(reason)));
        append(file, new SequenceInputStream(new ByteArrayInputStream(message), new ByteArrayInputStream(line(""))));
        recent.count("messages", 1);
        recent.add("", topic, reason, file);
    }

    /** Keeps rows that a publisher could not pass on. They have been mapped already, so the name holds no policy. */
    public void addDelivery(Delivery delivery, InputStream json, TarnException why) throws IOException {
        String hash = Objects.requireNonNullElse(delivery.key(), Delivery.NONE);
        Refusal refusal = new Refusal(delivery.dbms(), delivery.table(), delivery.source(), hash, Delivery.NONE);
        addFile(
                unused(refusal.stem(), why.code(), ".json"),
                json::transferTo,
                delivery.dbms(),
                delivery.table(),
                why.getMessage());
    }

    /** A name that no file has, for one that failed in this way. */
    public synchronized Path unused(String stem, ErrorCode code, String extension) {
        long second = Instant.now().getEpochSecond();
        while (Files.exists(path(stem, mark(code, second), extension))) {
            second++;
        }
        return path(stem, mark(code, second), extension);
    }

    /** Keeps a file that failed as a whole. */
    public void addFile(Path file, DurableFiles.Content content, String dbms, String table, String reason)
            throws IOException {
        DurableFiles.write(reasonOf(file), out -> out.write(line(reason)));
        DurableFiles.write(file, content);
        recent.count("files", 1);
        recent.add(dbms, table, reason, file);
    }

    public Path path(String stem, String mark, String extension) {
        return home.directory(WorkDirectory.ERROR)
                .resolve(FileNames.fit(stem, LONGEST_STEM_BYTES) + ".err_" + mark + extension);
    }

    public static Path reasonOf(Path file) {
        return file.resolveSibling(file.getFileName() + REASON);
    }

    private static String mark(ErrorCode code, long epochSecond) {
        return code.number() + "." + epochSecond;
    }

    private static long thisHour() {
        return Instant.now().truncatedTo(ChronoUnit.HOURS).getEpochSecond();
    }

    private static byte[] line(String text) {
        return (text.replace('\n', ' ') + "\n").getBytes(UTF_8);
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
