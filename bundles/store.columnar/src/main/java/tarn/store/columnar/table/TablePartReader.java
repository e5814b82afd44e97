package tarn.store.columnar.table;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.DamageReport;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.PartNumbers;
import tarn.store.columnar.chunk.PartSource;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.metadata.ChunkDirectory;
import tarn.store.columnar.metadata.ColumnRange;

/** Reads one table's parts from the file, and records the chunks that have a damaged part. */
public final class TablePartReader implements PartSource {
    private final ChunkFile file;
    private final ColumnarTable table;
    private final Map<Chunk, DamageKind> damaged = new ConcurrentHashMap<>();

    /** What a damaged part held, from least to most severe. */
    public enum DamageKind {
        ROLLUP,
        SUMMARY,
        ROWS
    }

    TablePartReader(ChunkFile file, ColumnarTable table) {
        this.file = file;
        this.table = table;
    }

    @Override
    public byte[] read(Chunk chunk, int number) {
        return file.readPart(chunk.id(), number).orElseThrow(() -> {
            DamageKind kind = recordDamage(chunk, number, isRollup(chunk));
            return new TarnException(ErrorCode.DAMAGED, describe(chunk, kind));
        });
    }

    /** Reads every part of a chunk or rollup. Intact parts go to the reader, and damaged ones are recorded. */
    public void readAll(Chunk chunk, boolean rollup, BiConsumer<Integer, byte[]> reader) {
        List<Integer> numbers = new ArrayList<>(List.of(ChunkDirectory.PART));
        for (int i = 0; i < numbers.size(); i++) {
            int number = numbers.get(i);
            byte[] bytes = file.readPart(chunk.id(), number).orElse(null);
            if (bytes == null) {
                recordDamage(chunk, number, rollup);
            } else {
                reader.accept(number, bytes);
                numbers.addAll(i == 0 ? PartNumbers.listedIn(bytes, chunk, rollup) : List.of());
            }
        }
    }

    /** The damaged chunks and rollups that the table still has. */
    Map<Chunk, DamageKind> damaged() {
        if (!damaged.isEmpty()) {
            TableState state = table.state();
            Set<Chunk> listed = new HashSet<>(state.withRollups(state.chunks()));
            // The version check protects a chunk that belongs to a newer state than this one.
            damaged.keySet()
                    .removeIf(chunk -> !listed.contains(chunk)
                            && state.version() == table.state().version());
        }
        return Map.copyOf(damaged);
    }

    public List<Chunk> damaged(DamageKind kind) {
        return damaged().entrySet().stream()
                .filter(chunk -> chunk.getValue() == kind)
                .map(Map.Entry::getKey)
                .sorted(Comparator.comparingLong(Chunk::position))
                .toList();
    }

    public List<DamageReport> damage() {
        List<String> messages = new ArrayList<>();
        if (!table.state().listComplete()) {
            messages.add(describeListDamage());
        }
        for (DamageKind kind : DamageKind.values()) {
            damaged(kind).forEach(chunk -> messages.add(describe(chunk, kind)));
        }
        return messages.stream()
                .map(text -> new DamageReport(table.name(), text))
                .toList();
    }

    /** Fails if chunks are missing from the list, because any query could need their rows. */
    public void requireComplete(TableState state) {
        if (!state.listComplete()) {
            throw new TarnException(ErrorCode.DAMAGED, describeListDamage());
        }
    }

    public String qualifiedName() {
        return file.name() + "." + table.name();
    }

    private DamageKind recordDamage(Chunk chunk, int number, boolean rollup) {
        DamageKind kind =
                rollup ? DamageKind.ROLLUP : PartNumbers.isSummary(number) ? DamageKind.SUMMARY : DamageKind.ROWS;
        damaged.merge(chunk, kind, (one, other) -> one.compareTo(other) > 0 ? one : other);
        return kind;
    }

    private boolean isRollup(Chunk chunk) {
        return table.state().rollupIndex().all().stream()
                .anyMatch(rollup -> rollup.summary().equals(chunk));
    }

    private String describe(Chunk chunk, DamageKind kind) {
        String start = "Table " + qualifiedName() + " is damaged: ";
        if (kind != DamageKind.ROWS) {
            return start + (kind == DamageKind.ROLLUP ? "rollup " : "a summary of chunk ") + chunk.id()
                    + " fails its checksum. The node recomputes it from the rows. Try again shortly.";
        }
        ColumnRange times = chunk.stats().times();
        String span = times.min() instanceof Long min && times.max() instanceof Long max
                ? " from " + Instant.EPOCH.plus(min, ChronoUnit.MICROS) + " to "
                        + Instant.EPOCH.plus(max, ChronoUnit.MICROS)
                : "";
        return start + "chunk " + chunk.id() + ", of " + chunk.rows() + " rows" + span + ", fails its checksum. "
                + remedy();
    }

    private String describeListDamage() {
        TableState state = table.state();
        long missing = state.unlistedRows();
        String problem = state.totals().trusted() && missing > 0
                ? "its list of chunks lacks " + missing + " rows. "
                : "its list of chunks fails its checksum, so rows may be missing. ";
        return "Table " + qualifiedName() + " is damaged: " + problem + remedy();
    }

    private String remedy() {
        return "The node restores the rows from a replica or its archive. If neither has them, restore a backup, or discard them with: discard damaged rows where dbms = %s"
                .formatted(file.name());
    }
}
