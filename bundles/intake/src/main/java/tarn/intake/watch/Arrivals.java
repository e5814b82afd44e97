package tarn.intake.watch;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Tells which files of a directory are complete: unchanged for a while, and not open for writing. */
final class Arrivals {
    private static final long WRITER_RECHECK_NANOS = Duration.ofMillis(500).toNanos();

    private final long settleNanos;
    private final Predicate<Path> wanted;
    private Map<Path, Sighting> sightings = Map.of();

    /** How a file looked, since when, and from when it may be taken if it still looks so. */
    private record Sighting(long size, FileTime modified, long since, long due) {}

    Arrivals(Duration settle, Predicate<Path> wanted) {
        this.settleNanos = settle.toNanos();
        this.wanted = wanted;
    }

    /** The complete files, oldest first. */
    List<Path> in(Path directory) throws IOException {
        long now = System.nanoTime();
        Map<Path, Sighting> seen = new HashMap<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, wanted::test)) {
            for (Path file : files) {
                look(file, now, seen);
            }
        }
        sightings = seen;
        List<Path> settled = new ArrayList<>();
        seen.entrySet().stream()
                .filter(entry -> now - entry.getValue().due() >= 0)
                .sorted(Map.Entry.<Path, Sighting>comparingByValue(Comparator.comparing(Sighting::modified))
                        .thenComparing(Map.Entry.comparingByKey()))
                .forEach(entry -> settled.add(entry.getKey()));
        if (!settled.isEmpty()) {
            Set<Path> written = Writers.among(settled);
            settled.removeAll(written);
            for (Path file : written) {
                seen.computeIfPresent(
                        file,
                        (same, was) ->
                                new Sighting(was.size(), was.modified(), was.since(), now + WRITER_RECHECK_NANOS));
            }
        }
        return settled;
    }

    /** Whether a file still looks as it did when it was found complete, which may be many files ago. */
    boolean unchanged(Path file) throws IOException {
        Map<Path, Sighting> again = new HashMap<>();
        look(file, System.nanoTime(), again);
        return again.containsKey(file) && again.get(file).equals(sightings.get(file));
    }

    /** How long a file has been seen unchanged. Its own times are no guide, since clocks step and differ. */
    Duration stillFor(Path file) {
        Sighting sighting = sightings.get(file);
        return Duration.ofNanos(sighting == null ? 0 : System.nanoTime() - sighting.since());
    }

    private void look(Path file, long now, Map<Path, Sighting> into) throws IOException {
        try {
            BasicFileAttributes state =
                    Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            Sighting last = sightings.get(file);
            boolean same = last != null
                    && last.size() == state.size()
                    && last.modified().equals(state.lastModifiedTime());
            if (state.isRegularFile()) {
                into.put(
                        file,
                        same ? last : new Sighting(state.size(), state.lastModifiedTime(), now, now + settleNanos));
            }
        } catch (NoSuchFileException vanished) {
            // Its owner took it back.
        }
    }
}
