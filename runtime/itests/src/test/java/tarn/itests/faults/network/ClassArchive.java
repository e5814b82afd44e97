package tarn.itests.faults.network;

import java.nio.file.Path;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.TarnNode;

/** Class-data sharing, which takes about a sixth off each start. Making the archive pays only in a long run. */
public final class ClassArchive {
    private ClassArchive() {}

    /** Runs an operator to see which classes it loads. Returns the JVM option that uses them. */
    public static String create(NodeExtension nodeExtension, Path file) {
        try (TarnNode operator = nodeExtension.create("operator").javaOptions("-XX:ArchiveClassesAtExit=" + file)) {
            operator.start()
                    .put(NumberedReading.TABLE, new NumberedReading(0).fields())
                    .ok();
            operator.query(AnswerChecks.TOTALS).ok();
            operator.stop();
        }
        return "-XX:SharedArchiveFile=" + file;
    }
}
