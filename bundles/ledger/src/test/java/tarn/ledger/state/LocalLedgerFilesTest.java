package tarn.ledger.state;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static tarn.ledger.state.TestLedgers.MASTERS;
import static tarn.ledger.state.TestLedgers.following;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.WorkDirectory;
import tarn.kit.testing.FakeHome;
import tarn.ledger.policy.PolicyFields;

/** The node's copy on disk: as written, damaged, and from other versions. */
class LocalLedgerFilesTest {
    private final FakeHome home;
    private final Path file;
    private final FakeMasterLog log = new FakeMasterLog();

    LocalLedgerFilesTest(@TempDir Path directory) {
        home = new FakeHome(directory);
        file = home.directory(WorkDirectory.KEYS).resolve("ledger.json");
    }

    private LocalLedger saved() throws IOException {
        LocalLedger ledger = following();
        ledger.submit(PolicyChange.of(ChangeKind.INSERT, PolicyFields.of("note", "id", "sent", "text", "é")));
        log.sync(ledger);
        ledger.submitIfCurrent(PolicyChange.of(ChangeKind.INSERT, PolicyFields.of("note", "id", "waiting")));
        new LocalLedgerFiles(home).save(ledger);
        return ledger;
    }

    private static List<String> notes(LocalLedger ledger) {
        return ledger.all().stream()
                .map(note -> note.id() + ":" + note.text("text"))
                .toList();
    }

    @Test
    void pendingChangesAndVersionsSurviveARestart() throws IOException {
        LocalLedger before = saved();
        LocalLedger after = new LocalLedgerFiles(home).load();
        assertEquals(before.all(), after.all());
        assertEquals(before.nextSyncRequest(""), after.nextSyncRequest(""));
        assertEquals(
                before.read(PolicySet::history).toMap(),
                after.read(PolicySet::history).toMap());
    }

    @Test
    void aFlippedBitOrTruncationIsDetectedAndLosesNoPolicy() throws IOException {
        List<String> notes = notes(saved());
        byte[] intact = Files.readAllBytes(file);
        for (int at = 0; at < intact.length; at++) {
            byte[] flipped = intact.clone();
            flipped[at] ^= (byte) (1 << (at % 8));
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(intact, at))) {
                Files.write(file, damaged);
                assertEquals(
                        ErrorCode.DAMAGED,
                        assertThrows(TarnException.class, () -> LedgerSnapshot.read(file))
                                .code());
            }
        }
        LocalLedger salvaged = new LocalLedgerFiles(home).load();
        salvaged.follow(MASTERS);
        log.sync(salvaged);
        assertEquals(notes, notes(salvaged));
    }

    @Test
    void formatOneLoadsAndLearnsItsVersionsFromTheLog() throws IOException {
        PolicyChange sent = PolicyChange.of(ChangeKind.INSERT, PolicyFields.of("note", "id", "sent", "text", "a"));
        log.add(sent.toEntry());
        Files.writeString(file, """
                {"format":1,"masters":["127.0.0.1:1"],"position":1,"lastId":"%s","self":"",
                 "confirmed":[{"note":{"id":"sent","text":"a","ledger":"global"}}],
                 "pending":[{"id":"x","change":"{\\"kind\\":\\"INSERT\\",\\"policy\\":{\\"note\\":{\\"id\\":\\"waiting\\"}}}"}]}
                """.formatted(sent.id()));
        LocalLedger ledger = new LocalLedgerFiles(home).load();
        assertEquals(List.of("sent:a", "waiting:"), notes(ledger));
        log.sync(ledger);
        assertEquals(List.of("sent:a", "waiting:"), notes(ledger));
        assertEquals(2, log.entries().size());
        assertEquals(1, ledger.read(PolicySet::history).versionOf("sent").edits());
    }

    @Test
    void aNewerFormatIsRefused() throws IOException {
        Files.writeString(file, "{\"format\": 3}");
        assertEquals(
                ErrorCode.NEWER_FORMAT,
                assertThrows(TarnException.class, () -> new LocalLedgerFiles(home).load())
                        .code());
    }
}
