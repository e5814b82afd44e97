package tarn.metrics;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tarn.api.monitor.MetricSource.MetricSample;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;

/** The space on the disks of the directories that grow. */
final class DiskSpaceMetrics {
    private DiskSpaceMetrics() {}

    static List<MetricSample> readings(Home home) {
        List<MetricSample> readings = new ArrayList<>();
        for (WorkDirectory kind : List.of(WorkDirectory.DATABASES, WorkDirectory.ARCHIVE)) {
            File directory = home.directory(kind).toFile();
            Map<String, String> labels = Map.of("directory", kind.key());
            double free = (double) directory.getUsableSpace();
            double size = (double) directory.getTotalSpace();
            readings.add(new MetricSample("tarn_disk_free_bytes", "Space left on a directory's disk.", labels, free));
            readings.add(new MetricSample("tarn_disk_size_bytes", "Size of a directory's disk.", labels, size));
        }
        return readings;
    }
}
