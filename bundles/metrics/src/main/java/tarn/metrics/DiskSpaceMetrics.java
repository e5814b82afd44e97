package tarn.metrics;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tarn.api.monitor.MetricSource.MetricSample;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;

/** Measures the free and total space of the disks that hold the databases and the archive. */
final class DiskSpaceMetrics {
    private DiskSpaceMetrics() {}

    static List<MetricSample> samples(Home home) {
        List<MetricSample> samples = new ArrayList<>();
        for (WorkDirectory kind : List.of(WorkDirectory.DATABASES, WorkDirectory.ARCHIVE)) {
            File directory = home.directory(kind).toFile();
            Map<String, String> labels = Map.of("directory", kind.key());
            double free = (double) directory.getUsableSpace();
            double size = (double) directory.getTotalSpace();
            samples.add(new MetricSample("tarn_disk_free_bytes", "Space left on a directory's disk.", labels, free));
            samples.add(new MetricSample("tarn_disk_size_bytes", "Size of a directory's disk.", labels, size));
        }
        return samples;
    }
}
