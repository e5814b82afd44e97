package tarn.operator.archive;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import tarn.api.node.WorkDirectory;
import tarn.columns.time.Timestamps;
import tarn.kit.io.ChecksummedLog;
import tarn.kit.io.DurableFiles;
import tarn.operator.archive.ArchiveRecord.ContentRange;

/**
 * An archive file that small batches share, as its log in the index describes it. Each append adds a gzip member and a
 * record, so the file is always whole. Short members compress badly, so from time to time all are merged into one. The
 * content only ever grows at its end. The caller synchronizes on the index.
 */
final class SharedFile {
    static final int MAX_BATCHES = 4_096;

    /** No batch is further in time from the others. A short span would waste most of a disk block on a quiet table. */
    static final long MAX_SPAN_MICROS = 30 * Timestamps.DAY;

    private static final int FULL_BYTES = 1 << 20;
    private static final int MIN_UNMERGED_BYTES = 3 << 10;

    private final ArchiveIndex index;
    private final String dbms;
    private final Path log;
    private final List<ArchiveRecord> records;

    /**
     * A batch that is to join a shared file.
     *
     * @param name of a file that begins with it
     * @param batch with offsets into {@code content}
     */
    record SmallBatch(ArchiveFileName name, byte[] content, ArchivedBatch batch) {}

    private SharedFile(ArchiveIndex index, String dbms, Path log) throws IOException {
        this.index = index;
        this.dbms = dbms;
        this.log = log;
        this.records = ArchiveIndex.recordsOf(log);
    }

    /** Opens a file by its log, and mends what a crash or a full disk left of the last append. */
    static SharedFile open(ArchiveIndex index, String dbms, Path log) throws IOException {
        SharedFile file = new SharedFile(index, dbms, log);
        if (!file.records.isEmpty()
                && file.path().toFile().length() != file.last().sharedFileBytes()) {
            file.merge();
        }
        return file;
    }

    /** Appends as many of the batches as fit, and returns how many. Those that remain begin the next file. */
    int append(List<SmallBatch> batches) throws IOException {
        boolean isNew = records.isEmpty();
        String file = isNew ? batches.get(0).name().path() : last().file();
        long firstMicros = ArchiveFileName.microsOf(file).orElseThrow();
        long offset = isNew ? 0 : last().range().end();
        boolean endsLine = isNew || last().range().endsLine();
        int room = MAX_BATCHES
                - records.stream().mapToInt(ArchiveRecord::batchCount).sum();
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        List<ArchivedBatch> taken = new ArrayList<>();
        for (SmallBatch small : batches) {
            boolean fits = taken.size() < room
                    && offset + content.size() < FULL_BYTES
                    && Math.abs(small.batch().receipt().fileTimeMicros() - firstMicros) < MAX_SPAN_MICROS;
            if (!fits && offset + content.size() > 0) {
                break;
            }
            if (!endsLine) {
                content.write('\n');
            }
            taken.add(small.batch().withoutHashes(dbms, small.content()).movedBy(offset + content.size()));
            content.writeBytes(small.content());
            endsLine = small.content()[small.content().length - 1] == '\n';
        }
        if (!taken.isEmpty()) {
            write(file, offset, content.toByteArray(), taken);
        }
        return taken.size();
    }

    /** The record comes first: a sweep notices a batch that its file lacks, but not one that the index lacks. */
    private void write(String file, long offset, byte[] content, List<ArchivedBatch> batches) throws IOException {
        byte[] stored = compress(file, content);
        long size = (offset == 0 ? 0 : last().sharedFileBytes()) + stored.length;
        ArchiveRecord record = new ArchiveRecord(file, ContentRange.of(offset, content), size, batches);
        new ChecksummedLog(log).append(record.encode());
        records.add(record);
        if (offset == 0) {
            replaceFile(stored, false);
        } else {
            Files.write(path(), stored, StandardOpenOption.APPEND);
        }
    }

    /** Merges the members once they waste a good part of the space, which bounds the cost for each batch. */
    void mergeIfWasteful() throws IOException {
        long merged = records.get(0).sharedFileBytes() + records.get(0).encode().length * 4L / 3;
        long all = last().sharedFileBytes() + log.toFile().length();
        if (all - merged > Math.max(MIN_UNMERGED_BYTES, merged / 8)) {
            merge();
        }
    }

    /** Ends the file, so that the next append begins another. */
    void finish() throws IOException {
        if (records.size() > 1) {
            merge();
        }
        moveRecordsToDayLog();
    }

    /**
     * Rewrites the file and its log as one member and one record, without a torn end. A file that was moved away,
     * damaged or changed is left as it is, and finished.
     */
    private void merge() throws IOException {
        byte[] content = ArchiveFiles.readShared(path());
        List<ArchivedBatch> batches = new ArrayList<>();
        int end = 0;
        for (ArchiveRecord record : records) {
            if (record.range().offset() != end || !record.range().isIn(content)) {
                break;
            }
            batches.addAll(record.batches());
            end = (int) record.range().end();
        }
        if (end == 0) {
            moveRecordsToDayLog();
            return;
        }
        content = Arrays.copyOf(content, end);
        byte[] stored = compress(last().file(), content);
        ArchiveRecord merged = new ArchiveRecord(last().file(), ContentRange.of(0, content), stored.length, batches);
        replaceFile(stored, true);
        new ChecksummedLog(log).replace(List.of(merged.encode()));
        records.clear();
        records.add(merged);
    }

    private void moveRecordsToDayLog() throws IOException {
        Optional<Path> dayLog = Optional.empty();
        for (ArchiveRecord record : records) {
            dayLog = index.add(dbms, record);
        }
        if (dayLog.isPresent()) {
            DurableFiles.sync(dayLog.get());
        }
        Files.deleteIfExists(log);
        records.clear();
    }

    /** @param sync needed where older batches are replaced, since no sweep would look for them after a power cut */
    private void replaceFile(byte[] stored, boolean sync) throws IOException {
        Path temporary = index.home().directory(WorkDirectory.TEMPORARY).resolve("shared.part");
        try {
            Files.write(temporary, stored);
            if (sync) {
                DurableFiles.sync(temporary);
            }
            Files.createDirectories(Objects.requireNonNull(path().getParent()));
            ArchiveFiles.moveIntoPlace(temporary, path());
        } finally {
            Files.deleteIfExists(temporary);
        }
    }

    private static byte[] compress(String file, byte[] content) throws IOException {
        if (!ArchiveFileName.isGzip(file)) {
            return content;
        }
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(compressed)) {
            out.write(content);
        }
        return compressed.toByteArray();
    }

    private ArchiveRecord last() {
        return records.get(records.size() - 1);
    }

    private Path path() {
        return index.fileOf(last());
    }
}
