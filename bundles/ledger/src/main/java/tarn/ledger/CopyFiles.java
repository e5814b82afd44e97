package tarn.ledger;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.kit.DurableFiles;
import tarn.kit.Json;

/** Keeps the copy on disk, and {@code blockchain.json}, which shows it to users and stands in for a damaged copy. */
final class CopyFiles {
    private static final Logger LOG = LoggerFactory.getLogger(CopyFiles.class);

    private final Home home;
    private long savedRevision = -1;
    private volatile Optional<String> problem = Optional.empty();

    CopyFiles(Home home) {
        this.home = home;
    }

    Copy load() throws IOException {
        Path file = stateFile();
        try {
            return new Copy(Snapshot.read(file));
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.DAMAGED) {
                throw failure;
            }
            Book shown = shownPolicies();
            LOG.error(
                    "{} It is set aside as ledger.json.damaged. The node goes on with the {} policies of {}, and with"
                            + " what its masters have.",
                    failure.getMessage(),
                    shown.all().size(),
                    shownFile());
            keepDamaged(file);
            return new Copy(new Snapshot(List.of(), LogPosition.START, false, "", shown, List.of()));
        }
    }

    /** The damaged file stays in place until a save replaces it, so a crash before then leads here again. */
    private static void keepDamaged(Path file) {
        try {
            Files.copy(file, file.resolveSibling("ledger.json.damaged"), StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException noRoom) {
            LOG.warn("Cannot keep a copy of {}: {}", file, noRoom.getMessage());
        }
    }

    private Book shownPolicies() {
        try (InputStream in = Files.newInputStream(shownFile())) {
            return new Book(Json.tree(in).valueStream().map(Policies::read).toList());
        } catch (IOException | TarnException unreadable) {
            LOG.warn("Cannot read {}: {}", shownFile(), unreadable.getMessage());
            return new Book();
        }
    }

    synchronized void save(Copy copy) throws IOException {
        long revision = copy.revision();
        if (revision == savedRevision) {
            return;
        }
        try {
            copy.snapshot().write(stateFile());
            byte[] policies = Json.bytes(
                    copy.read(Book::all).stream().map(Policies::plain).toList());
            DurableFiles.write(shownFile(), out -> out.write(policies));
        } catch (IOException failure) {
            problem = Optional.of(TarnException.of("save the ledger", failure).getMessage());
            throw failure;
        }
        savedRevision = revision;
        problem = Optional.empty();
    }

    /** Why the last save failed, if it did. */
    Optional<String> problem() {
        return problem;
    }

    private Path shownFile() {
        return home.directory(WorkDirectory.BLOCKCHAIN).resolve("blockchain.json");
    }

    private Path stateFile() {
        return home.directory(WorkDirectory.KEYS).resolve("ledger.json");
    }
}
