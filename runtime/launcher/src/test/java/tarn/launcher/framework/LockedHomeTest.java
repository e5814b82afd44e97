package tarn.launcher.framework;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.launcher.config.LaunchException;

class LockedHomeTest {
    private final Path top;
    private final Path home;

    LockedHomeTest(@TempDir Path top) {
        this.top = top;
        this.home = top.resolve("home");
    }

    private void write(String... files) throws IOException {
        for (String file : files) {
            Files.createDirectories(top.resolve(file).getParent());
            Files.writeString(top.resolve(file), "mine");
        }
    }

    private void start() throws IOException {
        try (LockedHome locked = LockedHome.lock(home)) {
            locked.freshTemporaryDirectory();
        }
    }

    private List<String> files() throws IOException {
        try (Stream<Path> all = Files.walk(top)) {
            return all.filter(Files::isRegularFile)
                    .map(file -> top.relativize(file).toString())
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"notes.txt", "tmp/draft", "logs/app.log", "AnyLog-Network/data/dbms/plant.dbms"})
    void aFolderWithOtherFilesIsRefusedUntouched(String file) throws IOException {
        write("home/" + file);
        assertEquals(
                LaunchException.MISUSE,
                assertThrows(LaunchException.class, this::start).status());
        assertEquals(List.of("home/" + file), files());
    }

    @ParameterizedTest
    @ValueSource(strings = {"tarn.properties", "lost+found/7", ".profile", "AnyLog-Network/anylog/settings.json"})
    void settingsDotFilesAndBackupsAreAccepted(String file) throws IOException {
        write("home/" + file);
        start();
        assertEquals("mine", Files.readString(home.resolve(file)));
    }

    @Test
    void aFileIsAWrongSetting() throws IOException {
        write("home");
        assertEquals(
                LaunchException.MISUSE,
                assertThrows(LaunchException.class, this::start).status());
    }

    @Test
    void aNewHomeLetsOthersOnlyPassThrough() throws IOException {
        start();
        assertEquals("rwx--x--x", PosixFilePermissions.toString(Files.getPosixFilePermissions(home)));
    }

    @Test
    void theOwnersFilesSurviveInAFolderThatTheLastReleaseRanIn() throws IOException {
        write("home/tarn.lock", "home/notes.txt", "home/cache/keep.bin", "home/cache/bundle12/bundle.info");
        write("elsewhere/bundle1/draft");
        Files.createSymbolicLink(home.resolve("tmp"), top.resolve("elsewhere"));
        start();
        Files.createSymbolicLink(home.resolve("tarn.tmp/link"), top.resolve("elsewhere"));
        start();
        assertEquals(
                List.of("elsewhere/bundle1/draft", "home/cache/keep.bin", "home/notes.txt", "home/tarn.lock"), files());
    }

    @Test
    void aLinkInTheLocksPlaceIsNotWrittenThrough() throws IOException {
        write("precious", "home/AnyLog-Network/anylog/settings.json");
        Files.createSymbolicLink(home.resolve("tarn.lock"), top.resolve("precious"));
        assertThrows(LaunchException.class, this::start);
        assertEquals("mine", Files.readString(top.resolve("precious")));
    }
}
