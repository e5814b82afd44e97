package tarn.itests.harness.fault;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tarn.itests.harness.ProcessResult;
import tarn.itests.harness.ScratchDirectory;
import tarn.itests.harness.TarnNode;

/** All of a home's files with their modes and times, as a disk image holds them. */
public final class HomeImage implements AutoCloseable {
    private final ScratchDirectory scratchDirectory = ScratchDirectory.create();
    private final Path files = scratchDirectory.directory().resolve("home");

    /** The node must be stopped, killed or frozen, so that the files are of one moment. */
    public HomeImage(TarnNode node) {
        copy(node.home(), files);
    }

    /** Gives a stopped node these files in a new directory, with new inodes. On another node, that makes a clone. */
    public void copyTo(TarnNode node) {
        // Made while the old home is there, so that none of its inodes is used again.
        Path fresh = node.home().resolveSibling("fresh-home");
        copy(files, fresh);
        node.wipe();
        try {
            Files.move(fresh, node.home());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes the image over a stopped node's home. Each file and directory that is in both keeps its inode. */
    public void restoreInPlace(TarnNode node) {
        Path home = node.home();
        List<Path> later;
        try (Stream<Path> present = Files.walk(home)) {
            later = present.filter(file -> Files.notExists(files.resolve(home.relativize(file)), NOFOLLOW_LINKS))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        later.forEach(ScratchDirectory::delete);
        copy(files, home);
    }

    /** Unlike {@code Files.copy}, {@code cp} writes into a file that exists. */
    private static void copy(Path from, Path to) {
        ProcessResult.run("cp", "--archive", "--no-target-directory", from.toString(), to.toString())
                .ok();
    }

    @Override
    public void close() {
        scratchDirectory.delete();
    }
}
