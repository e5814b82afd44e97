package tarn.itests.harness.fault;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tarn.itests.harness.ScratchDirectory;

/** A file system in memory that one node has to itself, so that a test can fill it. It needs no root. */
public final class SmallDisk {
    private final Path mountPoint;
    private final LinuxNamespace namespace;

    public SmallDisk(Path mountPoint, int megabytes) {
        this.mountPoint = mountPoint;
        namespace = new LinuxNamespace(
                "--mount", "mkdir '%s' && mount -t tmpfs -o size=%dm tarn '%1$s'".formatted(mountPoint, megabytes));
    }

    /** Takes all the room that is left, so that the node's writes fail with ENOSPC. */
    public void fill() {
        try (OutputStream out = Files.newOutputStream(ballast(), CREATE, APPEND)) {
            byte[] block = new byte[1 << 20];
            for (long room = room(); room > 0; room = room()) {
                try {
                    out.write(block, 0, (int) Math.min(room, block.length));
                } catch (IOException nodeWasFaster) {
                    if (room() >= room) {
                        throw nodeWasFaster;
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Gives back what {@link #fill} took. */
    public void free() {
        ScratchDirectory.delete(ballast());
    }

    /** The free bytes. */
    public long room() {
        return outside(mountPoint).toFile().getUsableSpace();
    }

    /** Where the test finds a file that the node knows by this path. */
    public Path outside(Path inside) {
        return namespace.root().resolve(inside.getRoot().relativize(inside));
    }

    /** The words that run a command where this disk is mounted. */
    public List<String> enter() {
        return namespace.enter();
    }

    public void close() {
        namespace.close();
    }

    private Path ballast() {
        return outside(mountPoint.resolve("ballast"));
    }
}
