package tarn.intake.append;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.decode.InputOptions;
import tarn.intake.body.ReopenableInput;
import tarn.kit.io.ContentHash;
import tarn.kit.io.DurableFiles;
import tarn.kit.load.InputOptionsCodec;

/** Stores the state and the tail of each watched name in one file, so that the two change together. */
final class AppendStateFiles {
    private static final Logger LOG = LoggerFactory.getLogger(AppendStateFiles.class);
    private static final int VERSION = 1;
    private static final int MAX_IDLE_STATES = 1_000;

    private final Path directory;

    /** By the watched file's name, the least recently written first. */
    private final Map<String, StateSummary> summaries = new LinkedHashMap<>();

    /** @param repeated whether several files have come under the name, as they do from a logger */
    record StateSummary(AppendState.TailKind tail, int waitFactor, long writtenAtNanos, boolean repeated) {
        boolean hasUnloadedTail() {
            return tail.isWaiting() || tail == AppendState.TailKind.LOADING;
        }
    }

    private record StoredState(String name, boolean repeated, AppendState state) {}

    AppendStateFiles(Path directory) throws IOException {
        this.directory = directory;
        if (Files.isDirectory(directory)) {
            try (Stream<Path> files = Files.list(directory)) {
                files.filter(file -> !String.valueOf(file.getFileName()).startsWith("."))
                        .sorted(Comparator.comparingLong(file -> file.toFile().lastModified()))
                        .forEach(this::recover);
            }
        }
    }

    Path directory() {
        return directory;
    }

    Map<String, StateSummary> summaries() {
        return summaries;
    }

    AppendState read(String name) throws IOException {
        if (!summaries.containsKey(name) || Files.notExists(fileOf(name))) {
            summaries.remove(name);
            return AppendState.NEW;
        }
        try (DataInputStream in = open(fileOf(name))) {
            return readState(in).state();
        }
    }

    ReopenableInput tail(String name) {
        return () -> {
            DataInputStream in = open(fileOf(name));
            readState(in);
            return in;
        };
    }

    void write(String name, AppendState state, ReopenableInput tail) throws IOException {
        boolean repeated = summaries.containsKey(name);
        if (state.isEmpty() && !repeated) {
            return;
        }
        Files.createDirectories(directory);
        DurableFiles.write(fileOf(name), file -> {
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(file));
            out.writeByte(VERSION);
            out.writeBoolean(repeated);
            out.writeByte(state.tail().ordinal());
            out.writeInt(state.waitFactor());
            String options = InputOptionsCodec.encode(new InputOptions("", state.options()));
            for (String text : List.of(name, state.pieceId(), state.charset(), state.preamble(), options)) {
                byte[] bytes = text.getBytes(UTF_8);
                out.writeInt(bytes.length);
                out.write(bytes);
            }
            tail.writeTo(out);
            out.flush();
        });
        remember(new StoredState(name, repeated, state));
        forgetOldest(name);
    }

    private void recover(Path file) {
        try (DataInputStream in = open(file)) {
            remember(readState(in));
        } catch (IOException failure) {
            LOG.warn("{} cannot be read, and is left alone: {}", file, failure.toString());
        }
    }

    private void remember(StoredState stored) {
        AppendState state = stored.state();
        summaries.remove(stored.name());
        summaries.put(
                stored.name(),
                new StateSummary(state.tail(), state.waitFactor(), System.nanoTime(), stored.repeated()));
    }

    /** Names that came only once go first, so that a stream of dated files does not push out a slow logger. */
    private void forgetOldest(String kept) throws IOException {
        if (summaries.size() > MAX_IDLE_STATES) {
            String oldest = summaries.entrySet().stream()
                    .filter(entry -> !entry.getValue().hasUnloadedTail()
                            && !entry.getKey().equals(kept))
                    .min(Comparator.comparing(entry -> entry.getValue().repeated()))
                    .map(Map.Entry::getKey)
                    .orElse(null);
            if (oldest != null) {
                Files.deleteIfExists(fileOf(oldest));
                summaries.remove(oldest);
            }
        }
    }

    private Path fileOf(String name) {
        return directory.resolve(ContentHash.of(name));
    }

    private static DataInputStream open(Path file) throws IOException {
        return new DataInputStream(new BufferedInputStream(Files.newInputStream(file)));
    }

    private static StoredState readState(DataInputStream in) throws IOException {
        int version = in.readUnsignedByte();
        boolean repeated = in.readBoolean();
        int tail = in.readUnsignedByte();
        if (version != VERSION || tail >= AppendState.TailKind.values().length) {
            throw new IOException("it is not in format " + VERSION);
        }
        int patience = in.readInt();
        String name = readText(in);
        return new StoredState(
                name,
                repeated,
                new AppendState(
                        readText(in),
                        readText(in),
                        readText(in),
                        InputOptionsCodec.decode(readText(in)).values(),
                        AppendState.TailKind.values()[tail],
                        patience));
    }

    private static String readText(DataInputStream in) throws IOException {
        int length = in.readInt();
        byte[] bytes = in.readNBytes(Math.max(0, length));
        if (bytes.length != length) {
            throw new EOFException();
        }
        return new String(bytes, UTF_8);
    }
}
