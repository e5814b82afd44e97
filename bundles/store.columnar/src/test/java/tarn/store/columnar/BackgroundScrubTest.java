package tarn.store.columnar;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.api.store.DamageReport;

class BackgroundScrubTest {
    @RegisterExtension
    final ColumnarStoreFixture subject = new ColumnarStoreFixture(false);

    private List<DamageReport> awaitDamage(int count) {
        return await().atMost(Duration.ofMinutes(1))
                .until(() -> subject.store().damage(subject.database()), damage -> damage.size() >= count);
    }

    @Test
    void eachScrubFindsDamageThatNoQueryHasMet() throws SQLException {
        SampleDatabase.write(subject, "small", 0, 20);
        subject.damagePart("small", 0, 0);
        subject.restart(Map.of("tarn.store.scrub.seconds", "1"));
        subject.store().open(subject.database());
        assertEquals("small", awaitDamage(1).get(0).table());

        subject.executeDirectly("UPDATE tarn$receipt SET hash = 'x'");
        assertTrue(awaitDamage(2).get(0).message().contains("a receipt"));
    }
}
