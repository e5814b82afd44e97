package tarn.query.engine.view;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.query.engine.view.ViewPlant.HOURLY;
import static tarn.query.engine.view.ViewPlant.expire;
import static tarn.query.engine.view.ViewPlant.load;
import static tarn.query.engine.view.ViewPlant.loadAs;
import static tarn.query.engine.view.ViewPlant.micros;
import static tarn.query.engine.view.ViewPlant.range;
import static tarn.query.engine.view.ViewPlant.stateTables;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.error.TarnException;
import tarn.api.store.DropRecord;
import tarn.columns.time.Timestamps;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;

class FreezingTest {
    private ViewPlant plant;
    private EngineNode north;

    @BeforeEach
    void createView(@TempDir Path home) {
        plant = new ViewPlant(home);
        north = plant.north;
        load(north, "10:05,1", "10:40,2", "11:10,4", "12:00,8");
        plant.change("create materialized view hourly as " + HOURLY);
    }

    @Test
    void aLateRowStaysOutOfAFrozenRangeAndTheLogSaysSoOnce() {
        expire(north, range("", "10:30"));
        load(north, "10:10,100", "10:35,200", "08:00,400");
        assertEquals("08,400;10,203;11,4;12,8", plant.totals());

        north.engine.materializedViews().maintain();
        expire(north, range("", "11:00"));
        north.engine.materializedViews().maintain();
        assertEquals("08,400;10,203;11,4;12,8", plant.totals());
        assertEquals(
                List.of(
                        "1 row(s) of plant.raw stay out of the materialized view 'hourly', because its buckets are frozen where"
                                + " timestamp is from 2026-03-01T10:00:00.000000Z and before 2026-03-01T10:30:00.000000Z."),
                north.errors);
    }

    @Test
    void aSiteThatJoinsLaterFreezesItsOwnRows() {
        expire(north, range("", "11:00"));
        load(plant.south, "10:20,16");
        assertEquals("10,19;11,4;12,8", plant.totals());
        expire(plant.south, range("", "11:00"));
        assertEquals("10,19;11,4;12,8", plant.totals());
    }

    @Test
    void aCrashBetweenFreezingAndRemovalCountsNothingTwice() {
        north.engine.materializedViews().guardRemoval("plant", "raw", range("", "11:30"), () -> {});
        assertEquals("10,3;11,4;12,8", plant.totals());
        expire(north, range("", "13:00"));
        assertEquals("10,3;11,4;12,8", plant.totals());
    }

    @Test
    void aRowFromTheFutureDoesNotCloseThePresent() {
        load(north, "2199-01-01 15:00:00,16");
        north.engine.materializedViews().guardRemoval("plant", "raw", range("", "2200-01-01"), () -> {});
        load(north, "2199-01-01 15:30:00,32");
        assertEquals("10,3;11,4;12,8;15,48", plant.totals());
        expire(north, range("", "2200-01-01"));
        assertEquals("10,3;11,4;12,8;15,48", plant.totals());
    }

    @Test
    void partitionsOfTheArrivalTimeFreezeOnlyTheirOwnRows() {
        expire(north, new DropRecord.PartitionRange("insert_timestamp", Long.MIN_VALUE, 2));
        load(north, "10:06,16", ",32");
        assertEquals("16;32", plant.query.rows("select v from raw order by v"));
        assertEquals("19;32;4;8", plant.query.rows("select total from hourly order by total::text || 'x'"));
    }

    @Test
    void aQueryThatARemovalOvertakesBeginsAgain() {
        north.data.beforeScan = () -> {
            north.data.beforeScan = () -> {};
            expire(north, range("", "11:00"));
        };
        assertEquals("10,3;11,4;12,8", plant.totals());
    }

    @Test
    void frozenValuesFollowTheirColumnAsItWidens() {
        plant.change("create materialized view least as select date(timestamp), min(v), median(v) from raw group by 1");
        expire(north, range("", "11:00"));
        loadAs(north, "raw", "timestamp:TIMESTAMP v:FLOAT hour:INT", "11:20,1.5,7");
        expire(north, range("", "12:00"));
        assertEquals("10,3.0;11,5.5;12,8.0", plant.totals());
        assertEquals("2026-03-01,1.0,2.0", plant.query.rows("select * from least"));
    }

    @Test
    void aMemberThatIsBehindKeepsItsRows() {
        north.behind = Optional.of("It lacks 5 rows.");
        TarnException refusal = assertThrows(TarnException.class, () -> expire(north, range("", "11:00")));
        assertTrue(
                refusal.getMessage().contains("cannot freeze their buckets. It lacks 5 rows."), refusal.getMessage());
        north.behind = Optional.empty();
        assertEquals("4", plant.query.rows("select count(*) from raw"));
    }

    @Test
    void partedReplicasThatFreezeTheSameBucketsCountEachRowOnce() {
        EngineNode backup = plant.network.add("n2", "north");
        backup.data.catchUp("raw", north.data);
        load(north, "10:06,16");
        load(backup, "10:07,32", "11:15,64");
        expire(north, range("", "10:30"));
        expire(north, range("", "11:20"));
        expire(backup, range("", "11:20"));
        String states = stateTables(north).get(0);
        north.data.catchUp(states, backup.data);
        backup.data.catchUp(states, north.data);
        load(backup, "11:50,128");
        expire(backup, range("", "12:00"));
        north.data.catchUp(states, backup.data);
        for (EngineNode member : List.of(north, backup)) {
            assertEquals(
                    "[{\"total\":51},{\"total\":196},{\"total\":8}]",
                    member.run(
                                    "sql plant format=json:list and stat=false \"select total from hourly order by hour\"",
                                    Caller.OWNER,
                                    Map.of(),
                                    new Cancellation())
                            .text()
                            .replaceAll("\\s", ""));
        }
    }

    @Test
    void replicasThatPartAndMeetAtRandomAgreeWithTheRowsThatBothHeld() {
        Random random = new Random(5);
        EngineNode backup = plant.network.add("n2", "north");
        for (int row = 0; row < 300; row++) {
            load(north, Timestamps.formatUtc(micros("00:00") + random.nextLong(2 * Timestamps.DAY)) + "," + row);
        }
        backup.data.catchUp("raw", north.data);
        String expected = plant.totals();
        List<EngineNode> members = List.of(north, backup);
        long cutoff = micros("00:00");
        for (int step = 0; step < 120; step++) {
            int member = random.nextInt(2);
            cutoff += random.nextLong(45 * Timestamps.MINUTE);
            expire(members.get(member), new DropRecord.PartitionRange("timestamp", Long.MIN_VALUE, cutoff));
            if (random.nextInt(3) == 0) {
                stateTables(members.get(member))
                        .forEach(table -> members.get(1 - member).data.catchUp(table, members.get(member).data));
            }
            assertEquals(expected, plant.totals(), "step " + step);
        }
    }

    @Test
    void manySeparateRangesAreJoined() {
        for (int day = 2; day < 30; day++) {
            load(north, "2026-03-%02d 10:00:00,1".formatted(day));
            expire(north, range("", "2026-03-%02d 11:00:00".formatted(day)));
        }
        load(north, "2026-03-03 05:00:00,100", "2026-03-28 05:00:00,1000");
        assertEquals("143", plant.query.rows("select sum(total) from hourly"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "delete from raw where timestamp < '2026-03-01 10:30'",
                "update raw set v = 0 where date(timestamp) = '2026-03-01' and v > 1000",
                "delete from raw where v = 100",
                "update raw set timestamp = timestamp - interval '2 hours' where v = 8"
            })
    void aChangeThatTouchesAFrozenBucketIsRefused(String statement) {
        expire(north, range("", "11:00"));
        load(north, "10:10,100");
        plant.query.assertRefused("timezone=utc", statement, "frozen", "hourly", "2026-03-01T11:00:00");
    }

    @Test
    void aChangeThatIsNotKeptFromTheFrozenTimesSaysThatTheyStay() {
        expire(north, range("", "11:00"));
        assertTrue(plant.change("delete from raw where v = 1")
                .contains("'hourly' keeps its frozen buckets as they are, up to 2026-03-01T11:00:00"));
        assertFalse(plant.change("delete from raw where v = 1 and timestamp >= '2026-03-01 11:00Z'")
                .contains("frozen"));
    }

    @Test
    void aChangeToEveryRowTouchesTheFrozenBuckets() {
        expire(north, range("", "11:00"));
        plant.query.assertRefused("", "update raw set v = v * 10", "frozen");
    }

    @Test
    void retentionWaitsForTheEndOfABucketButNotForLong() {
        MaterializedViews views = north.engine.materializedViews();
        assertEquals(micros("10:00"), views.limitCutoff("plant", "raw", micros("10:42")));
        long justNow = Timestamps.now() - Timestamps.SECOND;
        assertEquals(justNow, views.limitCutoff("plant", "raw", justNow));
    }

    @Test
    void aDroppedViewLeavesNothingToANewOneOfItsName() {
        expire(north, range("", "11:00"));
        plant.change("drop materialized view hourly");
        plant.change("create materialized view hourly as " + HOURLY);
        assertEquals("11,4;12,8", plant.totals());
        north.engine.materializedViews().maintain();
        assertEquals(List.of(), stateTables(north));
    }
}
