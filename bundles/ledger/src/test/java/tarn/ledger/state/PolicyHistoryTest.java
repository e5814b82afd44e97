package tarn.ledger.state;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tarn.kit.json.Json;

class PolicyHistoryTest {
    private static final PolicyVersion LIVE = new PolicyVersion(1, 1, "log");
    private static final PolicyVersion DROPPED = new PolicyVersion(2, 1, "log");

    private static PolicyHistory afterDrops(int count) {
        PolicyHistory history = new PolicyHistory();
        history.set("kept", LIVE);
        history.set("first", LIVE);
        for (int i = 0; i < count; i++) {
            history.set("p" + i, DROPPED);
        }
        return history;
    }

    @Test
    void theOldestDropsAreForgottenInTheSameOrderAfterASave() {
        PolicyHistory history = afterDrops(PolicyHistory.MAX_TOMBSTONES + 5);
        history.set("first", DROPPED);
        PolicyHistory saved = PolicyHistory.fromJson(Json.tree("The history", Json.toText(history.toMap())));
        saved.set("last", DROPPED);

        assertEquals(PolicyHistory.MAX_TOMBSTONES + 1, saved.versions().size());
        assertEquals(
                List.of(LIVE, DROPPED, PolicyVersion.NONE, DROPPED),
                Stream.of("kept", "first", "p6", "p7").map(saved::get).toList());
    }

    @Test
    void aNodeThatWasAwayDoesNotOfferTheDropsThatTheLogHasForgotten() {
        PolicySet away = new PolicySet(List.of(), afterDrops(50));
        PolicySet log = new PolicySet(List.of(), afterDrops(PolicyHistory.MAX_TOMBSTONES + 50));
        assertEquals(List.of(), LedgerRefill.missingChanges(away, log, "", false));
    }
}
