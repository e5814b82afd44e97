package tarn.store.columnar;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.api.store.DamageReport;

class BackgroundScrubTest {
    @RegisterExtension
    final ColumnarStoreFixture subject = new ColumnarStoreFixture(false);

    private List<DamageReport> awaitDamage(int count) throws InterruptedException {
        while (subject.store().damage(subject.database()).size() < count) {
            Thread.sleep(20);
        }
        return subject.store().damage(subject.database());
    }

    @Test
    @Timeout(120)
    void eachScrubFindsDamageThatNoQueryHasMet() throws SQLException, InterruptedException {
        SampleDatabase.write(subject, "small", 0, 20);
        subject.damagePart("small", 0, 0);
        subject.restart(Map.of("tarn.store.scrub.seconds", "1"));
        subject.store().open(subject.database());
        assertEquals("small", awaitDamage(1).get(0).table());

        subject.executeDirectly("UPDATE tarn$receipt SET hash = 'x'");
        assertTrue(awaitDamage(2).get(0).message().contains("a receipt"));
    }
}
