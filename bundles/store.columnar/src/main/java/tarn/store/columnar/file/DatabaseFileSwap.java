package tarn.store.columnar.file;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tarn.api.error.TarnException;
import tarn.kit.io.DurableFiles;

/**
 * Replaces a damaged database file with a rebuilt one. The new file is renamed to {@code .rebuilt} when it is complete,
 * and the next open finishes the swap. So a crash at any point leaves either the old file or the complete new one.
 */
public record DatabaseFileSwap(Path file) {
    /** Where the new file is written. */
    public Path temporaryFile() {
        return sibling(".rebuilding");
    }

    /** Marks the temporary file as complete. It must be closed. */
    public void commit() {
        try {
            DurableFiles.sync(temporaryFile());
            DurableFiles.move(temporaryFile(), sibling(".rebuilt"));
        } catch (IOException failure) {
            throw TarnException.of("rebuild " + file, failure);
        }
    }

    /** Finishes a committed swap, if there is one. The database must be closed. */
    public void finish() {
        if (!Files.exists(sibling(".rebuilt"))) {
            return;
        }
        // Only the latest replaced file is kept, since the new file has everything that could be read from it.
        moveTo(".replaced");
        try {
            DurableFiles.move(sibling(".rebuilt"), file);
        } catch (IOException failure) {
            throw TarnException.of("replace " + file, failure);
        }
    }

    /** Renames the closed file to an unused {@code .damaged-n} name, which the node never reads. */
    public void quarantine() {
        int number = 1;
        while (Files.exists(sibling(".damaged-" + number))) {
            number++;
        }
        moveTo(".damaged-" + number);
    }

    private void moveTo(String name) {
        try {
            // Move the WAL first. If left behind, it would be replayed into the next file of this name.
            for (String suffix : List.of("-wal", "-shm", "")) {
                if (Files.exists(sibling(suffix))) {
                    DurableFiles.move(sibling(suffix), sibling(name + suffix));
                }
            }
        } catch (IOException failure) {
            throw TarnException.of("set aside " + file, failure);
        }
    }

    private Path sibling(String suffix) {
        return file.resolveSibling(file.getFileName() + suffix);
    }
}
