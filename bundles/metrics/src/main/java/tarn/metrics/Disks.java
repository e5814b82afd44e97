package tarn.metrics;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tarn.api.monitor.Meters.Reading;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;

/** The space on the disks of the directories that grow. */
final class Disks {
    private Disks() {}

    static List<Reading> readings(Home home) {
        List<Reading> readings = new ArrayList<>();
        for (WorkDirectory which : List.of(WorkDirectory.DATABASES, WorkDirectory.ARCHIVE)) {
            File directory = home.directory(which).toFile();
            Map<String, String> labels = Map.of("directory", which.key());
            double free = (double) directory.getUsableSpace();
            double size = (double) directory.getTotalSpace();
            readings.add(new Reading("tarn_disk_free_bytes", "Space left on a directory's disk.", labels, free));
            readings.add(new Reading("tarn_disk_size_bytes", "Size of a directory's disk.", labels, size));
        }
        return readings;
    }
}
