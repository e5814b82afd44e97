package tarn.updater.backup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.WorkDirectory;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.kit.Options;

/** The {@code backup node} command. It copies the home while rows keep arriving, so that a node can start on it. */
@Component(immediate = true, service = Commands.class)
public final class BackupCommand implements Commands {
    private static final Help HELP = Help.writes(
                    "backup node",
                    "where dest = [new directory]",
                    "Writes a consistent copy of this node's databases, ledger, keys and settings, to start a node on.",
                    "backup node where dest = !bkup_dir/monday")
            .needing(Right.ADMIN);

    private static final List<WorkDirectory> AFTER_DATABASES =
            List.of(WorkDirectory.BLOBS, WorkDirectory.KEYS, WorkDirectory.PEM, WorkDirectory.BLOCKCHAIN);

    private final Path source;
    private final Home home;
    private final Settings settings;
    private final DatabaseCatalog catalog;

    @Activate
    public BackupCommand(
            @Reference Launch launch,
            @Reference Home home,
            @Reference Settings settings,
            @Reference DatabaseCatalog catalog) {
        this.source = launch.home();
        this.home = home;
        this.settings = settings;
        this.catalog = catalog;
    }

    @Override
    public List<Command> commands() {
        return List.of(new Command(HELP, this::backUp));
    }

    private Reply backUp(Invocation call) throws IOException {
        Path dest = home.directory(WorkDirectory.BACKUP)
                .resolve(Options.of(call, "dest").require("dest"))
                .normalize();
        List<Path> afterDatabases = Stream.concat(
                        AFTER_DATABASES.stream().map(home::directory),
                        Stream.of(source.resolve("updates"), source.resolve("tarn.properties")))
                .toList();
        Path spool = home.directory(WorkDirectory.DISTRIBUTION);
        if (dest.startsWith(spool) || afterDatabases.stream().anyMatch(dest::startsWith)) {
            throw new TarnException(
                    ErrorCode.FILE_FAILURE, dest + " is inside what the backup copies. Use one under !bkup_dir.");
        }

        List<String> skipped = new ArrayList<>();
        try (HomeBackup backup = HomeBackup.begin(source, dest)) {
            // The spool is copied first: a batch that moves to a database meanwhile is copied twice, and the database
            // ignores the duplicate. Blobs, keys and the ledger are copied last, since they are written before the rows
            // that refer to them.
            backup.add(spool);
            for (Database database : catalog.connected()) {
                Optional<Path> file = database.option("file").map(Path::of);
                if (file.isEmpty() || !catalog.backup(database.name(), backup.targetOf(file.get()))) {
                    skipped.add(database.name());
                }
            }
            for (Path path : afterDatabases) {
                backup.add(path);
            }
            settings.copyTo(backup.stagingDirectory());
            // Without the marker, a node recognises the backup as a copy even if it is restored to this path.
            Files.deleteIfExists(
                    backup.targetOf(home.directory(WorkDirectory.KEYS)).resolve(Home.IDENTITY_MARKER));
            backup.commit();
        }
        return new Reply.Text("The backup is complete. To start a node on it, run: tarn run --home " + dest
                + (skipped.isEmpty()
                        ? ""
                        : "\nThese databases are in memory or on a server, and are not in it: "
                                + String.join(", ", skipped)));
    }
}
