package tarn.operator.archive;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.api.recovery.CommitRecords;
import tarn.kit.io.ChecksummedLog;
import tarn.kit.io.ContentHash;

/**
 * The index of each database's archive files. Finished files have a log for each day's directory, and a shared file
 * that is still growing has a log of its own. Whoever changes the logs or a shared file synchronizes on the index.
 */
public record ArchiveIndex(CommitRecords records, Home home) {
    private static final String DAY_PREFIX = "index-";
    private static final String OPEN_PREFIX = "open-";

    /** Uses a record of the index. */
    @FunctionalInterface
    public interface ArchiveRecordVisitor {
        void visit(ArchiveRecord record) throws IOException;
    }

    /** Adds a finished file, and returns its log. A database in memory has none. */
    synchronized Optional<Path> add(String dbms, ArchiveRecord record) throws IOException {
        Optional<Path> log = dayLog(dbms, record.day());
        if (log.isPresent()) {
            new ChecksummedLog(log.get()).append(record.encode());
        }
        return log;
    }

    /** The log of the shared file that batches with this key join. */
    Path openLog(String dbms, String key) {
        return openDirectory(dbms).resolve(OPEN_PREFIX + ContentHash.of(key));
    }

    List<Path> openLogs(String dbms) throws IOException {
        return listLogs(dbms, OPEN_PREFIX);
    }

    /** Visits every record. One may come twice. */
    public void read(String dbms, ArchiveRecordVisitor visitor) throws IOException {
        readFrom(dbms, "", visitor);
    }

    /** Visits the records of the growing files, and those of the files from a day's directory on. */
    public void readFrom(String dbms, String firstDay, ArchiveRecordVisitor visitor) throws IOException {
        // In this order, a file that is finished meanwhile is not missed.
        readOpen(dbms, visitor);
        for (Path log : listLogs(dbms, DAY_PREFIX)) {
            if (dayOf(log).compareTo(firstDay) >= 0) {
                read(log, visitor);
            }
        }
    }

    /** Visits the records of the shared files that are still growing. */
    public void readOpen(String dbms, ArchiveRecordVisitor visitor) throws IOException {
        for (Path log : openLogs(dbms)) {
            read(log, visitor);
        }
    }

    /** Visits the records of the finished files in a day's directory. */
    public void readDay(String dbms, String day, ArchiveRecordVisitor visitor) throws IOException {
        for (Path log : dayLog(dbms, day).stream().toList()) {
            read(log, visitor);
        }
    }

    static List<ArchiveRecord> recordsOf(Path log) throws IOException {
        List<ArchiveRecord> found = new ArrayList<>();
        read(log, found::add);
        return found;
    }

    private static void read(Path log, ArchiveRecordVisitor visitor) throws IOException {
        new ChecksummedLog(log).read(bytes -> visitor.visit(new ArchiveRecord(bytes)));
    }

    public Path root() {
        return home.directory(WorkDirectory.ARCHIVE);
    }

    public Path fileOf(ArchiveRecord record) {
        return root().resolve(record.file());
    }

    /** Removes the records of some files in a day's directory. */
    public synchronized void remove(String dbms, String day, Set<String> files) throws IOException {
        for (Path log : openLogs(dbms)) {
            if (recordsOf(log).stream().anyMatch(record -> files.contains(record.file()))) {
                Files.deleteIfExists(log);
            }
        }
        for (Path log : dayLog(dbms, day).stream().toList()) {
            new ChecksummedLog(log)
                    .rewrite(rest -> read(log, record -> {
                        if (!files.contains(record.file())) {
                            rest.append(record.encode());
                        }
                    }));
        }
    }

    /** Deletes the logs of the days that have no directory. */
    public synchronized void prune(String dbms) throws IOException {
        for (Path log : listLogs(dbms, DAY_PREFIX)) {
            if (!Files.isDirectory(root().resolve(dayOf(log)))) {
                Files.deleteIfExists(log);
            }
        }
        for (Path log : openLogs(dbms)) {
            if (recordsOf(log).stream().noneMatch(record -> Files.isDirectory(root().resolve(record.day())))) {
                Files.deleteIfExists(log);
            }
        }
    }

    private Optional<Path> dayLog(String dbms, String day) {
        return records.directory(dbms).map(directory -> directory.resolve(DAY_PREFIX + day.replace('/', '-')));
    }

    private static String dayOf(Path log) {
        return String.valueOf(log.getFileName()).substring(DAY_PREFIX.length()).replace('-', '/');
    }

    /** A database in memory needs its logs only to go on sharing files while the node runs. */
    private Path openDirectory(String dbms) {
        return records.directory(dbms)
                .orElseGet(() -> home.directory(WorkDirectory.TEMPORARY).resolve("archive." + dbms));
    }

    private List<Path> listLogs(String dbms, String prefix) throws IOException {
        Path directory = openDirectory(dbms);
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> String.valueOf(file.getFileName()).startsWith(prefix))
                    .sorted()
                    .toList();
        }
    }
}
