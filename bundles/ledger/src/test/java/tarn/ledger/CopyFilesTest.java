package tarn.ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.Address;
import tarn.api.node.WorkDirectory;
import tarn.kit.testing.FakeHome;

/** The node's copy on disk: as written, damaged, and from other versions. */
class CopyFilesTest {
    private final FakeHome home;
    private final Path file;
    private final FakeLog log = new FakeLog();

    CopyFilesTest(@TempDir Path directory) {
        home = new FakeHome(directory);
        file = home.directory(WorkDirectory.KEYS).resolve("ledger.json");
    }

    private Copy saved() throws IOException {
        Copy copy = new Copy(Snapshot.EMPTY);
        copy.follow(Address.parseList("127.0.0.1:1"));
        copy.submit(Change.of(Change.Kind.INSERT, Policies.of("note", "id", "sent", "text", "é")));
        log.sync(copy);
        copy.submitIfCurrent(Change.of(Change.Kind.INSERT, Policies.of("note", "id", "waiting")));
        new CopyFiles(home).save(copy);
        return copy;
    }

    private static List<String> notes(Copy copy) {
        return copy.read(Book::all).stream()
                .map(note -> note.id() + ":" + note.text("text"))
                .toList();
    }

    @Test
    void pendingChangesAndVersionsSurviveARestart() throws IOException {
        Copy before = saved();
        Copy after = new CopyFiles(home).load();
        assertEquals(before.read(Book::all), after.read(Book::all));
        assertEquals(before.offer(""), after.offer(""));
        assertEquals(
                before.read(Book::history).plain(), after.read(Book::history).plain());
    }

    @Test
    void aFlippedBitOrACutIsNoticedAndLosesNoPolicy() throws IOException {
        List<String> notes = notes(saved());
        byte[] whole = Files.readAllBytes(file);
        for (int at = 0; at < whole.length; at++) {
            byte[] flipped = whole.clone();
            flipped[at] ^= (byte) (1 << (at % 8));
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, at))) {
                Files.write(file, damaged);
                assertEquals(
                        ErrorCode.DAMAGED,
                        assertThrows(TarnException.class, () -> Snapshot.read(file))
                                .code());
            }
        }
        Copy salvaged = new CopyFiles(home).load();
        salvaged.follow(Address.parseList("127.0.0.1:1"));
        log.sync(salvaged);
        assertEquals(notes, notes(salvaged));
    }

    @Test
    void formatOneOpensWholeAndLearnsItsVersionsFromTheLog() throws IOException {
        Change sent = Change.of(Change.Kind.INSERT, Policies.of("note", "id", "sent", "text", "a"));
        log.add(sent.entry());
        Files.writeString(file, """
                {"format":1,"masters":["127.0.0.1:1"],"position":1,"lastId":"%s","self":"",
                 "confirmed":[{"note":{"id":"sent","text":"a","ledger":"global"}}],
                 "pending":[{"id":"x","change":"{\\"kind\\":\\"INSERT\\",\\"policy\\":{\\"note\\":{\\"id\\":\\"waiting\\"}}}"}]}
                """.formatted(sent.id()));
        Copy copy = new CopyFiles(home).load();
        assertEquals(List.of("sent:a", "waiting:"), notes(copy));
        log.sync(copy);
        assertEquals(List.of("sent:a", "waiting:"), notes(copy));
        assertEquals(2, log.entries().size());
        assertEquals(1, copy.read(Book::history).of("sent").edits());
    }

    @Test
    void aNewerFormatIsRefused() throws IOException {
        Files.writeString(file, "{\"format\": 3}");
        assertEquals(
                ErrorCode.NEWER_FORMAT,
                assertThrows(TarnException.class, () -> new CopyFiles(home).load())
                        .code());
    }
}
