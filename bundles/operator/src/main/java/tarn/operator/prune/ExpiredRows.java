package tarn.operator.prune;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tarn.api.recovery.CommitRecords;
import tarn.api.store.RowSet;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.kit.io.ChecksummedLog;
import tarn.operator.archive.ArchiveExtent;

/**
 * The rows of a database whose archive files were deleted because the rows were. If the database is lost, these do not
 * count as missing.
 */
public record ExpiredRows(CommitRecords records, String dbms) {

    /** By table. */
    public Map<String, RowSet> read() throws IOException {
        Map<String, RowSet> tables = new HashMap<>();
        for (ChecksummedLog log : log().stream().toList()) {
            log.read(record -> {
                ByteReader in = new ByteReader(record, 0);
                tables.put(in.readText(), RowSet.parse(in.readText()));
            });
        }
        return tables;
    }

    /** @param existing the database's tables. What is recorded of others is forgotten. */
    void add(Collection<ArchiveExtent> files, Set<String> existing) throws IOException {
        Map<String, RowSet> tables = read();
        for (ArchiveExtent file : files) {
            tables.computeIfAbsent(file.table(), table -> new RowSet())
                    .addRange(file.origin(), file.after() + 1, file.upTo());
        }
        tables.keySet().retainAll(existing);
        List<byte[]> encoded = new ArrayList<>();
        tables.forEach((table, rows) -> {
            ByteWriter out = new ByteWriter();
            out.writeText(table);
            out.writeText(rows.text());
            encoded.add(out.toArray());
        });
        for (ChecksummedLog log : log().stream().toList()) {
            log.replace(encoded);
        }
    }

    private Optional<ChecksummedLog> log() {
        return records.directory(dbms).map(directory -> new ChecksummedLog(directory.resolve("expired")));
    }
}
