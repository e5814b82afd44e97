package tarn.itests.retention;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Base64;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.TarnNode;

/** A delete that touches far more than the reserve holds. */
class FullDiskDeleteIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final int ROWS = 300_000;
    private static final TarnNode NODE = NODES.create("standalone").smallDisk(160);

    @BeforeAll
    static void start() {
        NODE.start().post("run operator where archive_json = false").ok();
        NODE.post("connect dbms tables where type = sqlite and layout = rows").ok();
    }

    @ParameterizedTest
    @ValueSource(strings = {"plant", "tables"})
    void rowsFromAllOverATableAreDeletedOnAFullDisk(String dbms) {
        Random random = new Random(1);
        byte[] noise = new byte[75];
        StringBuilder csv = new StringBuilder("device,note\n");
        for (int row = 0; row < ROWS; row++) {
            random.nextBytes(noise);
            csv.append(row % 4)
                    .append(",n")
                    .append(Base64.getEncoder().encodeToString(noise))
                    .append('\n');
        }
        NODE.put("t", csv.toString(), "dbms", dbms, "type", "csv").ok();
        NODE.disk().fill();

        NODE.post("sql " + dbms + " \"delete from t where device > 0\"").ok();

        assertTrue(NODE.disk().room() > 4 << 20, NODE.disk().room() + " bytes are free");
        String left = NODE.sql(dbms, "format=json:list and stat=false", "select count(*) as n from t")
                .ok()
                .text();
        assertTrue(left.contains(Integer.toString(ROWS / 4)), left);
        NODE.post("drop table t where dbms = " + dbms).ok();
        NODE.disk().free();
    }
}
