package tarn.updater.backup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tarn.kit.io.DurableFiles;

/**
 * One node's numbered backups in a directory, which other nodes and files may share. They are ordered by number, so a
 * wrong clock cannot make the newest look old.
 */
final class BackupSeries {
    private static final String PARTIAL = ".partial";
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final Path directory;
    private final String prefix;
    private final Pattern name;

    BackupSeries(Path directory, String nodeName, int memberId) {
        this.directory = directory;
        prefix = nodeName.replaceAll("[^\\p{L}\\p{N}_-]", "_") + "-" + memberId + ".";
        name = Pattern.compile(Pattern.quote(prefix) + "(\\d{6,18})\\.\\d{8}T\\d{6}Z(" + Pattern.quote(PARTIAL) + ")?");
    }

    /** Removes what interrupted runs left, and returns where to write the next backup. */
    Path begin(Instant now) throws IOException {
        long last = 0;
        for (Path backup : oldestFirst()) {
            last = numberOf(backup);
            if (isPartial(backup) && !wasStarted(backup)) {
                deleteTree(backup);
            }
        }
        return directory.resolve(
                String.format(Locale.ROOT, "%s%06d.%s%s", prefix, last + 1, TIME.format(now), PARTIAL));
    }

    /** Gives a written backup its name, which it returns, and only then removes all but the newest few. */
    Path complete(Path partial, long keep) throws IOException {
        String text = partial.getFileName().toString();
        Path complete = partial.resolveSibling(text.substring(0, text.length() - PARTIAL.length()));
        DurableFiles.move(partial, complete);
        List<Path> unused = oldestFirst().stream()
                .filter(backup -> !isPartial(backup) && !wasStarted(backup))
                .toList();
        for (Path old : unused.subList(0, (int) Math.max(0, unused.size() - keep))) {
            // Renamed first, so that a crash leaves nothing that looks whole and is not.
            Path doomed = old.resolveSibling(old.getFileName() + PARTIAL);
            DurableFiles.move(old, doomed);
            deleteTree(doomed);
        }
        return complete;
    }

    /** A backup that a node has run in is that node's home. */
    private static boolean wasStarted(Path backup) {
        return Files.exists(backup.resolve("tarn.lock"));
    }

    private static boolean isPartial(Path backup) {
        return backup.toString().endsWith(PARTIAL);
    }

    private List<Path> oldestFirst() throws IOException {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(entry -> numberOf(entry) > 0 && Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS))
                    .sorted(Comparator.comparingLong(this::numberOf))
                    .toList();
        }
    }

    /** 0 for anything that is not of this series. */
    private long numberOf(Path entry) {
        Matcher parts = name.matcher(entry.getFileName().toString());
        return parts.matches() ? Long.parseLong(parts.group(1)) : 0;
    }

    private static void deleteTree(Path root) throws IOException {
        for (Path path : HomeBackup.deepestFirst(root)) {
            Files.delete(path);
        }
    }
}
