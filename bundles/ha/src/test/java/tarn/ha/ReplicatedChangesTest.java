package tarn.ha;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.change.TableChanges;
import tarn.api.data.TableSettings;
import tarn.api.error.TarnException;
import tarn.ha.protocol.ReplicationPayload;

/** Three members that change one table, and hear of each other's changes only when the test says so. */
class ReplicatedChangesTest {
    private List<StoreMember> members;
    private StoreMember first;
    private StoreMember second;
    private StoreMember third;

    @BeforeEach
    void start(@TempDir Path directory) {
        members = IntStream.rangeClosed(1, 3)
                .mapToObj(id -> new StoreMember(id, directory))
                .toList();
        first = members.get(0);
        second = members.get(1);
        third = members.get(2);
    }

    @AfterEach
    void stop() {
        members.forEach(StoreMember::close);
    }

    @Test
    void conflictsGoByCounterThenMemberAndADeleteBeatsAnUpdate() {
        first.load(0, 1, 2, 3, 4);
        meet();
        first.update(key -> key == 1, "a", old -> 11);
        second.update(key -> key <= 3, "a", old -> 22);
        first.update(key -> key == 2, "a", old -> 12);
        third.delete(null, "k", key -> key == 3);
        third.update(key -> key == 1, "b", old -> 33);

        assertAllHold("1:22:33", "2:12:0", "4:0:0");
    }

    @Test
    void editsOfEitherCopyOfAFileHoldInTheOneThatStays() {
        first.load(7, 70);
        first.loadFile(0, 3, 4, 5, 6, 9);
        second.loadFile(1, 3, 5, 6, 9);
        first.update(key -> key == 5, "b", old -> 11);
        first.delete(null, "k", key -> key == 9);
        second.update(key -> key == 1 || key == 5, "a", old -> 22);
        second.delete(null, "k", key -> key == 6);

        assertAllHold("0:0:0", "1:22:0", "3:0:0", "4:0:0", "5:22:11", "70:7:7");
    }

    @Test
    void aFileDeletedByAMemberThatSawBothCopiesIsGoneFromOneThatSawOnlyItsOwn() {
        first.loadFile(1, 2);
        second.loadFile(1, 2);
        first.catchUpWith(second);
        first.delete(null, "k", key -> true);
        first.runMaintenance();

        assertAllHold();
    }

    @Test
    void aDroppedKeyLeavesTheRowsThatItChoseFromTwoCopiesOfAFile() {
        first.addKey();
        meet();
        first.loadFile(1, 2);
        second.loadFile(1, 2);
        first.update(key -> key == 1, "k", old -> 3);
        meet();
        first.alter((schema, stamp) ->
                schema.withProperties(schema.properties().withSetting(TableSettings.PRIMARY_KEY, "", stamp, false)));
        meet();
        members.forEach(StoreMember::runMaintenance);

        assertAllHold("1:0:0", "2:0:0", "3:0:0");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRowMovedIntoADroppedRangeStaysOnMembersThatWereAway(boolean movedBeforeToo) {
        first.loadAt(10, 1, 2);
        first.loadAt(30, 3, 4);
        second.catchUpWith(first);
        first.loadAt(30, 5);
        if (movedBeforeToo) {
            first.setTime(key -> key == 1, 40);
        }
        first.dropBefore(20);
        first.setTime(key -> key == 3 || key == 5, 15);

        for (StoreMember away : List.of(second, third)) {
            away.hearDropsOf(first);
            for (int member : List.of(1, -1, -1)) {
                away.pull(first, member);
                away.hearDropsOf(first);
            }
        }
        assertAllHold(Stream.of("1:0:0", "3:0:0", "4:0:0", "5:0:0")
                .skip(movedBeforeToo ? 0 : 1)
                .toArray(String[]::new));
    }

    @Test
    void aDropBeatsAPartedUpdateOfTheTimesOfItsRows() {
        first.loadAt(10, 1, 2, 3);
        first.loadAt(30, 4);
        meet();
        first.dropBefore(20);
        second.setTime(key -> key == 1, 40);
        second.setTime(key -> key == 2 || key == 4, 15);
        second.hearDropsOf(first);
        third.hearDropsOf(first);

        assertAllHold("4:0:0");
    }

    @Test
    void aChangeWaitsForTheRowsThatItNames() {
        first.load(0, 1, 2);
        third.catchUpWith(first);
        first.delete(null, "k", key -> key == 1);

        assertFalse(second.pull(first, -1));
        second.catchUpWith(third);
        assertTrue(second.pull(first, -1));
        assertEquals(List.of("2:0:0"), second.rows());
    }

    @Test
    void aChangeSentAgainUnderItsIdLeavesLaterRowsEvenAtAReplica() {
        first.load(0, 1, 2);
        assertFalse(first.delete("x", "k", key -> true).repeated());
        first.load(0, 3);
        meet();

        assertEquals(new TableChanges.ChangeOutcome(2, true, List.of()), second.delete("x", "k", key -> true));
        assertAllHold("3:0:0");
    }

    @Test
    void theLatestWriteOfAKeyWinsWhicheverMemberTookIt() {
        third.load(1, 1, 2);
        meet();
        first.load(2, 2, 3, 3);
        meet();
        assertEquals(2, second.addKey());
        meet();
        third.load(3, 3, 4);
        meet();
        first.load(4, 4);

        assertAllHold("1:1:1", "2:2:2", "3:3:3", "4:4:4");
    }

    @Test
    void aReplicaThatWasAwayKeepsARowWhoseOldKeyWasUsedAgain() {
        first.addKey();
        first.load(1, 1);
        meet();
        first.update(key -> key == 1, "k", old -> 2);
        first.load(2, 1);

        assertAllHold("1:2:2", "2:1:1");
    }

    @Test
    void aReplicaThatWasAwayKeepsTheDuplicateThatWasChosenBeforeTheKeyWasAdded() {
        first.load(1, 1);
        first.load(2, 1);
        meet();
        first.delete(null, "a", value -> value == 2);
        first.load(3, 2);
        first.addKey();

        assertAllHold("1:1:1", "2:3:3");
    }

    @Test
    void anUpdateThatWouldRepeatAKeyIsRefusedButKeysMayChangePlaces() {
        first.addKey();
        first.load(1, 1);
        first.load(2, 2);

        TarnException refusal = assertThrows(TarnException.class, () -> first.update(key -> key == 1, "k", old -> 2));
        assertTrue(refusal.getMessage().contains("same primary key (k)"), refusal.getMessage());
        first.update(key -> true, "k", old -> 3 - old);
        assertAllHold("1:2:2", "2:1:1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLoadOfManyWindowsKeepsOneRowOfEachKey(boolean inOrder) {
        first.addKey();
        first.load(1, -1, 5, 1_000_000);
        LongStream random = new Random(1).longs(250_000, 0, 150_000);
        long[] keys = (inOrder ? random.sorted() : random).toArray();
        first.load(2, keys);

        Stream<String> loaded = Arrays.stream(keys).distinct().mapToObj(key -> key + ":2:2");
        assertEquals(
                Stream.concat(loaded, Stream.of("-1:1:1", "1000000:1:1"))
                        .sorted()
                        .toList(),
                first.rows());
    }

    @Test
    void foldedChangesStillReachAReplicaThatHadOnlySomeOfThem() {
        first.addKey();
        for (int value = 0; value < 40; value++) {
            first.load(value, 1, 100 + value / 20);
            if (value == 10) {
                meet();
                first.update(key -> key == 100, "b", old -> -1);
                first.delete("kept", "k", key -> key == 7);
            }
        }
        first.update(key -> key == 100, "b", old -> -2);

        assertEquals(3, first.foldChanges());
        assertAllHold("100:19:-2", "101:39:39", "1:39:39");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void membersAgreeAfterAnyHistory(long seed) {
        Random random = new Random(seed);
        boolean onlyLoads = seed % 3 == 0;
        Set<String> loaded = new HashSet<>();
        for (int step = 0; step < 150; step++) {
            StoreMember member = members.get(random.nextInt(3));
            StoreMember other = members.get(random.nextInt(3));
            long low = random.nextInt(30);
            long value = step;
            int action = random.nextInt(onlyLoads ? 7 : 10);
            if (step == 30) {
                member.addKey();
            } else if (action < 3) {
                long[] keys = random.longs(3, 0, 30).toArray();
                Arrays.stream(keys).forEach(key -> loaded.add(Long.toString(key)));
                ReplicationPayload pushed = member.load(value, keys);
                members.stream().filter(each -> random.nextBoolean()).forEach(each -> each.receive(pushed));
            } else if (action < 6) {
                member.pull(other, (1 + random.nextInt(3)) * (random.nextBoolean() ? 1 : -1));
            } else if (action == 6) {
                member.catchUpWith(other);
            } else if (action == 7) {
                member.delete(null, "k", key -> key == low);
            } else if (action == 8) {
                member.update(key -> key >= low && key < low + 8, random.nextBoolean() ? "a" : "b", old -> value);
            } else {
                moveKey(member, low, random.nextInt(30));
            }
        }
        meet();

        List<String> keys = first.rows().stream().map(row -> row.split(":")[0]).toList();
        assertEquals(Set.copyOf(keys).size(), keys.size(), "A key has two rows: " + first.rows());
        if (onlyLoads) {
            assertEquals(loaded, Set.copyOf(keys));
        }
        assertAllHold(first.rows().toArray(String[]::new));
    }

    @ParameterizedTest
    @ValueSource(longs = {14, 1000, 8919})
    void membersAgreeAfterDropsAndUpdatesOfTimesAndOfCopies(long seed) {
        Random random = new Random(seed);
        first.loadAt(50, 100);
        meet();
        members.forEach(member -> member.loadFile(0, 1, 2, 3, 4, 5));
        for (int step = 0; step < 60; step++) {
            StoreMember member = members.get(random.nextInt(3));
            StoreMember other = members.get(random.nextInt(3));
            long low = random.nextInt(6);
            long value = step;
            switch (random.nextInt(10)) {
                case 0, 1 -> member.loadAt(random.nextInt(100), 10 + step, 100 + step);
                case 2 -> member.pull(other, (1 + random.nextInt(3)) * (random.nextBoolean() ? 1 : -1));
                case 3 -> member.catchUpWith(other);
                case 4 -> member.hearDropsOf(other);
                case 5 -> member.dropBefore(random.nextInt(50));
                case 6 -> member.setTime(key -> key >= 10 && key % 6 == low, random.nextInt(100));
                case 7 -> member.delete(null, "k", key -> key % 12 == low);
                case 8 -> member.update(key -> key % 6 == low, "a", old -> value);
                default -> member.runMaintenance();
            }
        }
        for (int round = 0; round < 2; round++) {
            meet();
            members.forEach(member -> members.forEach(member::hearDropsOf));
            members.forEach(StoreMember::runMaintenance);
        }

        assertAllHold(first.rows().toArray(String[]::new));
        members.forEach(member -> assertEquals(first.alteredRows(), member.alteredRows()));
    }

    private static void moveKey(StoreMember member, long from, long to) {
        try {
            member.update(key -> key == from, "k", old -> to);
        } catch (TarnException refusal) {
            assertTrue(refusal.getMessage().contains("same primary key"), refusal.getMessage());
        }
    }

    private void meet() {
        do {
            members.forEach(member -> members.forEach(member::catchUpWith));
        } while (members.stream().map(StoreMember::marks).distinct().count() > 1);
    }

    private void assertAllHold(String... rows) {
        meet();
        members.forEach(member -> assertEquals(List.of(rows), member.rows()));
    }
}
