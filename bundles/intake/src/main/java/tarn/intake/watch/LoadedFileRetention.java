package tarn.intake.watch;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tarn.api.node.Launch;

/**
 * Decides when a loaded file is deleted. Bytes that an undetected writer adds after that are lost, so by default files
 * are retained for as long as they take little space.
 */
record LoadedFileRetention(Duration minAge, int maxFiles, long maxBytes) {
    /** If the user has set the time, no file is retained beyond it. */
    static LoadedFileRetention of(Launch launch) {
        Duration minAge = Duration.ofSeconds(launch.number("watch.linger.seconds", 3_600));
        return launch.find("watch.linger.seconds").isPresent()
                ? new LoadedFileRetention(minAge, 0, 0)
                : new LoadedFileRetention(minAge, 100, 64 << 20);
    }

    /** Selects the files to delete. Files that have grown are retained first, and then the most recent. */
    List<ClaimedFile> findExpired(List<ClaimedFile> loaded) {
        Map<ClaimedFile, Duration> idle =
                loaded.stream().collect(Collectors.toMap(claim -> claim, ClaimedFile::idleTime));
        List<ClaimedFile> old = loaded.stream()
                .filter(claim -> claim.idleTime().compareTo(minAge) > 0)
                .sorted(Comparator.comparing((ClaimedFile claim) -> !claim.hasGrown())
                        .thenComparing(claim -> idle.getOrDefault(claim, minAge)))
                .toList();
        List<ClaimedFile> expired = new ArrayList<>();
        long bytes = 0;
        int files = 0;
        for (ClaimedFile claim : old) {
            long size = claim.loadedBytes();
            if (files < maxFiles && bytes + size <= maxBytes) {
                files++;
                bytes += size;
            } else {
                expired.add(claim);
            }
        }
        return expired;
    }
}
