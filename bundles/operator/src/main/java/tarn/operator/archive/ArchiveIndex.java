package tarn.operator.archive;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.api.recovery.CommitRecords;
import tarn.kit.io.ChecksummedLog;

/**
 * The index of each database's archive files, with one log per day. A log is pruned once its day's directory is gone.
 */
public record ArchiveIndex(CommitRecords records, Home home) {
    private static final String PREFIX = "archived-";
    private static final int DAY_LENGTH = "YY/MM/DD".length();

    void add(String dbms, ArchivedBatch batch) throws IOException {
        Path directory = records.directory(dbms).orElse(null);
        if (directory == null) {
            return;
        }
        Path log =
                directory.resolve(PREFIX + batch.file().substring(0, DAY_LENGTH).replace('/', '-'));
        if (!Files.exists(log)) {
            prune(dbms);
        }
        new ChecksummedLog(log).append(batch.encode());
    }

    public void read(String dbms, Consumer<ArchivedBatch> reader) throws IOException {
        for (Path log : listLogs(dbms)) {
            new ChecksummedLog(log).read(record -> reader.accept(ArchivedBatch.decode(record)));
        }
    }

    public Path fileOf(ArchivedBatch batch) {
        return home.directory(WorkDirectory.ARCHIVE).resolve(batch.file());
    }

    /**
     * Deletes the logs of days that have no directory. All are kept while rows are missing, since a user may put the
     * files back.
     */
    private void prune(String dbms) throws IOException {
        if (!records.missing(dbms).isEmpty()) {
            return;
        }
        for (Path log : listLogs(dbms)) {
            String day = String.valueOf(log.getFileName()).substring(PREFIX.length());
            if (!Files.isDirectory(home.directory(WorkDirectory.ARCHIVE).resolve(day.replace('-', '/')))) {
                Files.deleteIfExists(log);
            }
        }
    }

    private List<Path> listLogs(String dbms) throws IOException {
        Path directory = records.directory(dbms).filter(Files::isDirectory).orElse(null);
        if (directory == null) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> String.valueOf(file.getFileName()).startsWith(PREFIX))
                    .sorted()
                    .toList();
        }
    }
}
