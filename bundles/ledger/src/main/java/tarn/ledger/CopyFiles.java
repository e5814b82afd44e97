package tarn.ledger;

import java.io.IOException;
import java.nio.file.Path;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.kit.DurableFiles;
import tarn.kit.Json;

/** Keeps the copy on disk, and {@code blockchain.json}, which shows it to users and is never read back. */
final class CopyFiles {
    private final Home home;
    private long savedRevision = -1;

    CopyFiles(Home home) {
        this.home = home;
    }

    Copy load() throws IOException {
        return new Copy(Snapshot.read(stateFile()));
    }

    synchronized void save(Copy copy) throws IOException {
        long revision = copy.revision();
        if (revision != savedRevision) {
            copy.snapshot().write(stateFile());
            byte[] policies = Json.bytes(
                    copy.read(Book::all).stream().map(Policies::plain).toList());
            DurableFiles.write(
                    home.directory(WorkDirectory.BLOCKCHAIN).resolve("blockchain.json"), out -> out.write(policies));
            savedRevision = revision;
        }
    }

    private Path stateFile() {
        return home.directory(WorkDirectory.KEYS).resolve("ledger.json");
    }
}
