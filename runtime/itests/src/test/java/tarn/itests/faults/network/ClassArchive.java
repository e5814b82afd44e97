package tarn.itests.faults.network;

import java.nio.file.Path;
import tarn.itests.harness.Nodes;
import tarn.itests.harness.TarnNode;

/** Class-data sharing, which takes about a sixth off each start. Making the archive pays only in a long run. */
public final class ClassArchive {
    private ClassArchive() {}

    /** Runs an operator to see which classes it loads. Returns the JVM option that uses them. */
    public static String create(Nodes nodes, Path file) {
        try (TarnNode operator = nodes.create("operator").javaOptions("-XX:ArchiveClassesAtExit=" + file)) {
            operator.start().put(Reading.TABLE, new Reading(0).fields()).ok();
            operator.query(Answers.TOTALS).ok();
            operator.stop();
        }
        return "-XX:SharedArchiveFile=" + file;
    }
}
