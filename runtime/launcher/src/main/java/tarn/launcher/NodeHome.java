package tarn.launcher;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** A node's home, held by this process alone. The operating system releases the lock however the process ends. */
final class NodeHome implements Closeable {
    private final Path directory;
    private final FileChannel lock;

    private NodeHome(Path directory, FileChannel lock) {
        this.directory = directory;
        this.lock = lock;
    }

    static NodeHome lock(Path directory) throws IOException {
        Path file = directory.resolve("tarn.lock");
        FileChannel lock;
        try {
            Files.createDirectories(directory);
            lock = FileChannel.open(file, CREATE, WRITE);
        } catch (IOException e) {
            throw LaunchException.failure(
                    "Cannot write to the home " + directory + " (" + e + "). Name another with --home.", e);
        }
        if (lock.tryLock() == null) {
            lock.close();
            throw LaunchException.failure("The home " + directory + " is in use by another node, process "
                    + Files.readString(file).strip() + ". Stop that node, or name another --home.");
        }
        String process = ProcessHandle.current().pid() + "\n";
        lock.truncate(0).write(ByteBuffer.wrap(process.getBytes(StandardCharsets.UTF_8)));
        return new NodeHome(directory, lock);
    }

    /** The live process that last locked a home. Trying the lock itself could turn away a node that is starting. */
    static Optional<Long> holder(Path directory) throws IOException {
        Path file = directory.resolve("tarn.lock");
        String process = Files.isReadable(file) ? Files.readString(file).strip() : "";
        return process.matches("[0-9]{1,18}")
                ? ProcessHandle.of(Long.parseLong(process)).map(ProcessHandle::pid)
                : Optional.empty();
    }

    Path logs() throws IOException {
        return Files.createDirectories(directory.resolve("logs"));
    }

    Path updates() throws IOException {
        return Files.createDirectories(directory.resolve("updates"));
    }

    Path frameworkCache() {
        return directory.resolve("cache");
    }

    /** Returns the directory for temporary files, without what an earlier run left there. */
    Path freshTemporaryDirectory() throws IOException {
        Path temporary = directory.resolve("tmp");
        if (Files.exists(temporary)) {
            try (Stream<Path> files = Files.walk(temporary)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
        return Files.createDirectories(temporary);
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
