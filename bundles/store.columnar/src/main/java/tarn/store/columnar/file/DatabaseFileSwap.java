package tarn.store.columnar.file;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tarn.api.error.TarnException;
import tarn.kit.io.DurableFiles;

/**
 * Puts a rebuilt file in a damaged one's place. Once the new file has its second name it is complete, and whoever opens
 * the database next finishes the swap, so a crash at any point leaves one whole file or the other.
 */
public record DatabaseFileSwap(Path file) {
    /** Where the new file is written. */
    public Path temporaryFile() {
        return sibling(".rebuilding");
    }

    /** Declares the closed draft complete. */
    public void commit() {
        try {
            DurableFiles.sync(temporaryFile());
            DurableFiles.move(temporaryFile(), sibling(".rebuilt"));
        } catch (IOException failure) {
            throw TarnException.of("rebuild " + file, failure);
        }
    }

    /** With the database closed. It does nothing unless a swap is waiting. */
    public void finish() {
        if (!Files.exists(sibling(".rebuilt"))) {
            return;
        }
        // Only the latest is kept, since all that could be read of it is in the new file.
        moveTo(".replaced");
        try {
            DurableFiles.move(sibling(".rebuilt"), file);
        } catch (IOException failure) {
            throw TarnException.of("replace " + file, failure);
        }
    }

    /** Gives the closed file a name of its own, which nothing reads. */
    public void quarantine() {
        int number = 1;
        while (Files.exists(sibling(".damaged-" + number))) {
            number++;
        }
        moveTo(".damaged-" + number);
    }

    private void moveTo(String name) {
        try {
            // The log goes first: left behind, it would be replayed into the next file of this name.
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
