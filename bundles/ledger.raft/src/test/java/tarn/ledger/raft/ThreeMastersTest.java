package tarn.ledger.raft;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.ledger.raft.TestMasters.eventually;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Masters that are wiped or restored while the others run. */
class ThreeMastersTest {
    private final TestMasters masters;
    private final Path image;

    ThreeMastersTest(@TempDir Path root) {
        masters = new TestMasters(root, 3);
        image = root.resolve("image");
    }

    @AfterEach
    void stop() throws IOException {
        masters.close();
    }

    private static int next(int master) {
        return master % 3 + 1;
    }

    private void awaitSameLog(int master, int other) {
        eventually()
                .untilAsserted(() -> assertEquals(
                        masters.replica(other).log().mark(),
                        masters.replica(master).log().mark()));
    }

    @Test
    void aWipedOrRestoredFollowerIsRefilledWithoutAnyNewChange() throws IOException {
        masters.start(1, 2, 3);
        masters.commit("a=1");
        int leader = masters.leader();
        int follower = next(leader);
        awaitSameLog(follower, leader);
        masters.stop(follower);
        TestMasters.copy(masters.directory(follower), image);
        masters.start(follower);
        masters.commit("b=1");

        for (int phase = 0; phase < 2; phase++) {
            for (boolean restore : List.of(false, true, false)) {
                awaitSameLog(follower, leader);
                masters.wipe(follower);
                if (restore) {
                    TestMasters.copy(image, masters.directory(follower));
                }
                masters.start(follower);
            }
            awaitSameLog(follower, leader);
            for (int batch = 0; phase == 0 && batch < 20; batch++) {
                masters.commit(IntStream.range(0, 100)
                        .mapToObj(i -> "bulk=" + "x".repeat(200))
                        .toArray(String[]::new));
            }
            eventually().until(() -> masters.changes(leader).size() < 2_000);
            eventually().until(() -> !hasFirstSegment(leader));
        }

        masters.stop(leader);
        masters.commit("c=1");
        eventually().until(() -> masters.changes(follower).containsAll(List.of("a=1", "b=1", "c=1")));
    }

    private boolean hasFirstSegment(int master) throws IOException {
        return masters.files(master).stream().anyMatch(file -> file.toString().matches(".*log_(0-.*|inprogress_0)"));
    }

    @Test
    void oneIntactMasterAndOneWipedOneElectALeader() throws IOException {
        masters.start(1, 2);
        masters.commit("a=1");
        awaitSameLog(1, 2);
        masters.stop(1);
        masters.wipe(2);
        masters.start(1, 2);
        masters.commit("b=1");
        eventually().untilAsserted(() -> assertEquals(List.of("a=1", "b=1"), masters.changes(2)));
    }

    @Test
    void aMasterThatTwoWipedOnesOutvotedTakesTheirLog() throws IOException {
        masters.start(1, 2);
        masters.commit("old=1");
        awaitSameLog(1, 2);
        masters.stop(1);
        masters.wipe(2);
        masters.start(2, 3);
        masters.commit("new=1");
        masters.start(1);
        awaitSameLog(1, 2);
        awaitSameLog(3, 2);
        masters.commit("last=1");
        for (int master : List.of(1, 2, 3)) {
            eventually().until(() -> masters.changes(master).contains("last=1"));
            assertEquals(masters.changes(1), masters.changes(master));
        }
    }

    @Test
    void aMasterWithoutAMajoritySaysWhoIsMissingOrTooOld() throws IOException {
        masters.runPreviousRelease(3);
        masters.start(1);
        String problem = eventually()
                .until(() -> masters.problems(1), problems -> !problems.isEmpty())
                .get(0);
        assertTrue(problem.contains("no leader") && problem.contains("Cannot reach master 2"), problem);
        assertTrue(problem.matches(".*127.0.0.1:3 .*Tarn 0.2, upgrade it.*"), problem);
        masters.start(2);
        eventually().until(() -> masters.problems(1).isEmpty());
    }
}
