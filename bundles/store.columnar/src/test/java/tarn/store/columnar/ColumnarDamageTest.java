package tarn.store.columnar;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.store.DamageReport;
import tarn.api.store.VerificationResult;

/** Damages a real file, anywhere, and checks that each query gives its old answer or an error. */
class ColumnarDamageTest {
    private static final int PAGE = 4_096;
    private static final int ROUNDS = Integer.getInteger("damage.rounds", 150);

    @RegisterExtension
    final ColumnarStoreFixture subject = new ColumnarStoreFixture(false);

    @Test
    void damageAnywhereGivesTheRightAnswerOrAnError() throws IOException, SQLException {
        SampleDatabase.load(subject);
        List<List<String>> expected = SampleDatabase.answers(subject);
        List<Long> treePages = treePages(subject);
        byte[] intact = subject.closedFile();
        int failed = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Random random = new Random(31L * round + Long.getLong("damage.seed", 1));
            subject.overwrite(damage(intact, treePages, random));
            boolean refused = false;
            try {
                refused = !answersAreRightOrRefused(expected, "round " + round);
                if (round % 8 == 0) {
                    subject.compact();
                    answersAreRightOrRefused(expected, "round " + round + ", compacted");
                }
                if (refused) {
                    assertFalse(subject.verify().damage().isEmpty(), "round " + round);
                }
            } catch (TarnException failure) {
                assertRefusal(failure, "round " + round);
            }
            failed += refused ? 1 : 0;
        }
        assertTrue(failed > ROUNDS / 10, "The damage must have reached the queries.");
    }

    @Test
    void aDamagedChunkIsNamedAndTheOthersStillAnswerAndTakeRows() throws SQLException {
        SampleDatabase.load(subject);
        subject.damagePart("t", 0, 8);
        TarnException failure = assertThrows(TarnException.class, () -> subject.scan(SampleDatabase.all("t")));
        assertEquals(ErrorCode.DAMAGED, failure.code());
        assertTrue(failure.getMessage().startsWith("Table plant.t is damaged: chunk "), failure.getMessage());
        assertEquals(
                List.of(new DamageReport("t", failure.getMessage())),
                subject.store().damage(subject.database()));

        SampleDatabase.write(subject, "t", SampleDatabase.ROWS, 10);
        subject.compact();
        Expr late = SampleReadings.compare(SampleReadings.ROW_ID, Op.GREATER, SampleDatabase.ROWS - 5L);
        assertEquals(
                15,
                SampleDatabase.answer(subject, SampleDatabase.all("t").and(late))
                        .size());
        assertFalse(SampleDatabase.answer(subject, SampleDatabase.all("small")).isEmpty());
        assertThrows(TarnException.class, () -> subject.scan(SampleDatabase.all("t")));
    }

    @Test
    void damagedSummariesAndRollupsAreRebuilt() throws SQLException {
        SampleDatabase.load(subject);
        List<List<String>> expected = SampleDatabase.answers(subject);
        assertFalse(subject.rollups("t").isEmpty());
        subject.restart();
        subject.executeDirectly("UPDATE part SET bytes = zeroblob(9) WHERE id >> 20 IN (SELECT id FROM rollup)");
        subject.executeDirectly("UPDATE part SET bytes = zeroblob(9) WHERE id & 0xF0000 > 0");
        assertEquals(expected, SampleDatabase.answers(subject));
        subject.verify();
        subject.compact();
        assertEquals(List.of(), subject.verify().damage());
        assertFalse(subject.rollups("t").isEmpty());
    }

    @Test
    void aVanishedEntryFailsItsTableAloneEvenAfterMoreWrites() throws SQLException {
        SampleDatabase.load(subject);
        subject.restart();
        subject.executeDirectly("DELETE FROM chunk WHERE place = (SELECT min(place) FROM chunk)");
        SampleDatabase.write(subject, "t", SampleDatabase.ROWS, 10);
        subject.restart();
        TarnException failure = assertThrows(TarnException.class, () -> subject.scan(SampleReadings.grouped()));
        assertTrue(failure.getMessage().contains("its list of chunks lacks"), failure.getMessage());
        assertFalse(SampleDatabase.answer(subject, SampleDatabase.all("small")).isEmpty());
    }

    @Test
    void verifyingReadsTheDiskAndNotTheCache() throws IOException {
        SampleDatabase.write(subject, "t", 0, 2_000);
        subject.compact();
        subject.scan(SampleDatabase.all("t"));
        assertEquals(new VerificationResult(Map.of("t", 2_000L), List.of()), subject.verify());
        try (FileChannel file = FileChannel.open(subject.file(), StandardOpenOption.WRITE)) {
            file.write(ByteBuffer.wrap(new byte[] {1, 2, 3}), file.size() - PAGE - 100);
        }
        assertFalse(subject.verify().damage().isEmpty());
    }

    @Test
    void aFileOfVersionTwoOpensWholeAndGainsChecksums() throws SQLException {
        SampleDatabase.load(subject);
        List<List<String>> expected = SampleDatabase.answers(subject);
        subject.downgrade(2);
        assertEquals(expected, SampleDatabase.answers(subject));
        assertFalse(subject.rollups("t").isEmpty());
        subject.restart();
        assertEquals(expected, SampleDatabase.answers(subject));
        subject.compact();
        assertEquals(0, subject.queryNumber("SELECT count(*) FROM part WHERE checksum IS NULL"));
        assertEquals(List.of(), subject.verify().damage());

        subject.restart();
        subject.executeDirectly("UPDATE part SET checksum = NULL");
        assertThrows(TarnException.class, () -> subject.scan(SampleDatabase.all("t")));
    }

    /** Damage to the version or the application id makes a file look like somebody else's. */
    static void assertRefusal(TarnException failure, String when) {
        assertTrue(
                Set.of(ErrorCode.DAMAGED, ErrorCode.NEWER_FORMAT, ErrorCode.BAD_OPTION)
                        .contains(failure.code()),
                when + ": " + failure);
    }

    /** Returns whether all were answered. */
    private boolean answersAreRightOrRefused(List<List<String>> expected, String when) {
        boolean all = true;
        for (int i = 0; i < expected.size(); i++) {
            try {
                assertTrue(expected.get(i).equals(SampleDatabase.answer(subject, SampleDatabase.QUERIES.get(i))), when);
            } catch (TarnException failure) {
                assertRefusal(failure, when);
                all = false;
            }
        }
        return all;
    }

    static List<Long> treePages(ColumnarStoreFixture subject) throws SQLException {
        return subject.queryNumbers("SELECT pageno - 1 FROM dbstat WHERE name <> 'part' OR pagetype = 'internal'");
    }

    /** Most of a file is values, so most of the damage is aimed at the bytes in use on the other pages. */
    static byte[] damage(byte[] intact, List<Long> treePages, Random random) {
        byte[] file = intact.clone();
        int pages = file.length / PAGE;
        int page = random.nextInt(3) > 0
                ? treePages.get(random.nextInt(treePages.size())).intValue()
                : random.nextInt(pages);
        int start = page * PAGE;
        switch (random.nextInt(8)) {
            case 0 -> Arrays.fill(file, start, start + PAGE, (byte) 0);
            case 1 -> {
                int other = random.nextInt(pages) * PAGE;
                System.arraycopy(intact, other, file, start, PAGE);
                System.arraycopy(intact, start, file, other, PAGE);
            }
            case 2, 3 -> file[start + random.nextInt(24)] ^= (byte) (1 << random.nextInt(8));
            default -> {
                int at = start + random.nextInt(PAGE);
                for (int tries = 0; file[at] == 0 && tries < 200; tries++) {
                    at = start + random.nextInt(PAGE);
                }
                file[at] ^= (byte) (1 << random.nextInt(8));
            }
        }
        return file;
    }
}
