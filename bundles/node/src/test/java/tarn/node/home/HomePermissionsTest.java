package tarn.node.home;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HomePermissionsTest {
    private static final String DATA = "AnyLog-Network/data/";

    private final Path home;

    HomePermissionsTest(@TempDir Path home) {
        this.home = home;
    }

    private void make(String mode, String... directories) throws IOException {
        for (String directory : directories) {
            Files.setPosixFilePermissions(
                    Files.createDirectories(home.resolve(directory)), PosixFilePermissions.fromString(mode));
        }
    }

    private void assertMode(String mode, String... paths) throws IOException {
        for (String path : paths) {
            assertEquals(mode, PosixFilePermissions.toString(Files.getPosixFilePermissions(home.resolve(path))), path);
        }
    }

    private void start() throws IOException {
        WorkDirectoryTree.inHome(home).create(WorkDirectoryTree.inHome(home));
        HomePermissions.protectHome(home);
    }

    @Test
    void anOpenHomeBecomesPrivateAndItsSharedWatchDirectoryStaysShared() throws IOException {
        make("rwxr-xr-x", "", "logs", "updates", "AnyLog-Network", DATA, DATA + "dbms", DATA + "bwatch", DATA + "own");
        make("rwxrwx---", DATA + "watch");
        for (String file : List.of("tarn.lock", "peer.token")) {
            Files.createFile(home.resolve(file));
        }
        start();
        assertMode("rwx--x--x", "", "AnyLog-Network", DATA);
        assertMode("rwx------", "logs", "updates", "AnyLog-Network/anylog", "AnyLog-Network/blockchain");
        for (String name : List.of("dbms", "archive", "bkup", "bwatch", "own")) {
            assertMode("rwx------", DATA + name);
        }
        assertMode("rwxrwx---", DATA + "watch");
    }

    @Test
    void theOwnersFoldersAndWhatLinksLeadToKeepTheirModes() throws IOException {
        make("rwxr-xr-x", "", "photos", "logs", "logs/web", DATA);
        Files.createSymbolicLink(home.resolve(DATA + "prep"), home.resolve("photos"));
        start();
        assertMode("rwxr-xr-x", "", "photos", "logs", "logs/web");
    }

    @Test
    void aTreeElsewhereIsAsPrivate() throws IOException {
        start();
        WorkDirectoryTree.inHome(home.resolve("app")).create(WorkDirectoryTree.inHome(home));
        assertMode("rwx--x--x", "app", "app/" + DATA);
        assertMode("rwx------", "app/" + DATA + "archive", "app/" + DATA + "watch");
    }
}
