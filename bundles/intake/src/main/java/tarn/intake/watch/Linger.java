package tarn.intake.watch;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tarn.api.node.Launch;

/**
 * Decides when a loaded file is deleted. Whatever an unseen writer adds after that is lost, so by default files stay
 * for as long as they take little room.
 */
record Linger(Duration least, int mostFiles, long mostBytes) {
    /** A time that the user has set is kept to exactly. */
    static Linger of(Launch launch) {
        Duration least = Duration.ofSeconds(launch.number("watch.linger.seconds", 3_600));
        return launch.find("watch.linger.seconds").isPresent()
                ? new Linger(least, 0, 0)
                : new Linger(least, 100, 64 << 20);
    }

    /** Those to delete of some loaded files. Files with a known writer are kept first, and then the latest. */
    List<Claim> expired(List<Claim> loaded) {
        Map<Claim, Duration> idle = loaded.stream().collect(Collectors.toMap(claim -> claim, Claim::idle));
        List<Claim> old = loaded.stream()
                .filter(claim -> claim.idle().compareTo(least) > 0)
                .sorted(Comparator.comparing((Claim claim) -> !claim.grown())
                        .thenComparing(claim -> idle.getOrDefault(claim, least)))
                .toList();
        List<Claim> expired = new ArrayList<>();
        long bytes = 0;
        int files = 0;
        for (Claim claim : old) {
            long size = claim.loadedBytes();
            if (files < mostFiles && bytes + size <= mostBytes) {
                files++;
                bytes += size;
            } else {
                expired.add(claim);
            }
        }
        return expired;
    }
}
