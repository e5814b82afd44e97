package tarn.databases.connection;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.api.recovery.MissingRows;
import tarn.kit.io.ChecksummedLog;
import tarn.kit.io.ContentHash;

/** Provides the {@link CommitAudit} of each connected database. In-memory databases have none. */
public final class CommitAuditRegistry {
    private final Home home;
    private final DropLog drops;
    private final ErrorLog errors;

    public CommitAuditRegistry(Home home, DropLog drops, ErrorLog errors) {
        this.home = home;
        this.drops = drops;
        this.errors = errors;
    }

    /**
     * The directory of a database's commit records. A name that is connected to a new location gets a new directory.
     */
    public Optional<Path> directory(DatabaseConnection connection) {
        Map<String, String> options = connection.database().options();
        if (options.containsKey("memory")) {
            return Optional.empty();
        }
        String location = options.containsKey("file")
                ? options.get("layout")
                : ContentHash.of(ConnectOptions.address(options)).substring(0, 8);
        return Optional.of(ChecksummedLog.commitsDirectory(home).resolve(connection.name() + "." + location));
    }

    public Optional<CommitAudit> of(DatabaseConnection connection) {
        return connection.audit(
                () -> directory(connection).map(path -> new CommitAudit(connection, path, drops, errors)));
    }

    /** For each origin that has rows missing from the table, the last row id that was acknowledged. */
    public Map<Integer, Long> lastMissingRowIds(DatabaseConnection connection, String table) {
        Map<Integer, Long> lastRowIds = new HashMap<>();
        of(connection)
                .ifPresent(audit -> audit.missing().stream()
                        .filter(rows -> rows.table().equals(table))
                        .forEach(rows -> lastRowIds.put(rows.origin(), rows.upTo())));
        return lastRowIds;
    }

    /** The database's tables, including those that were lost with their commits. */
    public Set<String> tables(DatabaseConnection connection) {
        Set<String> tables = new TreeSet<>(connection.store().tables(connection.database()));
        of(connection).ifPresent(audit -> audit.missing().forEach(rows -> tables.add(rows.table())));
        return tables;
    }

    /**
     * Waits for the table's missing rows to be restored. It fails while any are missing and their loss has not been
     * accepted.
     */
    public void awaitComplete(DatabaseConnection connection, String table) {
        CommitAudit audit = of(connection).orElse(null);
        if (audit == null) {
            return;
        }
        if (!lastMissingRowIds(connection, table).isEmpty() && !audit.awaitSearch()) {
            throw new TarnException(
                    ErrorCode.BUSY,
                    "Missing rows of %s.%s are being restored. Try again shortly.".formatted(connection.name(), table));
        }
        for (MissingRows rows : audit.lost()) {
            if (rows.table().equals(table)) {
                throw new TarnException(
                        ErrorCode.DAMAGED,
                        rows.describe(connection.name())
                                + " are missing, and no replica or archive has supplied them. To go on without them, run:"
                                + " accept missing rows where dbms = " + connection.name());
            }
        }
    }

    public void deleteRecords(DatabaseConnection connection) {
        Path directory = directory(connection).filter(Files::isDirectory).orElse(null);
        if (directory == null) {
            return;
        }
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException failure) {
            throw TarnException.of("delete " + directory, failure);
        }
    }
}
