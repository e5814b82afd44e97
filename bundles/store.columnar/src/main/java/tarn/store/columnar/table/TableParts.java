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
import tarn.api.store.Damage;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.PartNumbers;
import tarn.store.columnar.chunk.PartSource;
import tarn.store.columnar.chunk.Range;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkListTally;

/** Reads one table's parts from the file, and remembers the chunks in which one was damaged. */
public final class TableParts implements PartSource {
    private final ChunkFile file;
    private final Table table;
    private final Map<Chunk, Harm> damaged = new ConcurrentHashMap<>();

    /** What a damaged part held, the least loss first. */
    enum Harm {
        ROLLUP,
        SUMMARY,
        ROWS
    }

    TableParts(ChunkFile file, Table table) {
        this.file = file;
        this.table = table;
    }

    @Override
    public byte[] read(Chunk chunk, int number) {
        return file.part(chunk.id(), number).orElseThrow(() -> {
            Harm harm = note(chunk, number, isRollup(chunk));
            return new TarnException(ErrorCode.DAMAGED, describe(chunk, harm));
        });
    }

    /** Reads every part of a chunk or rollup, and passes on those that are sound. */
    void readAll(Chunk chunk, boolean rollup, BiConsumer<Integer, byte[]> reader) {
        List<Integer> numbers = new ArrayList<>(List.of(PartNumbers.DIRECTORY));
        for (int i = 0; i < numbers.size(); i++) {
            int number = numbers.get(i);
            byte[] bytes = file.part(chunk.id(), number).orElse(null);
            if (bytes == null) {
                note(chunk, number, rollup);
            } else {
                reader.accept(number, bytes);
                numbers.addAll(i == 0 ? PartNumbers.after(bytes, chunk, rollup) : List.of());
            }
        }
    }

    /** The damaged chunks and rollups that the table still has. */
    Map<Chunk, Harm> damaged() {
        if (!damaged.isEmpty()) {
            TableState state = table.state();
            Set<Chunk> listed = new HashSet<>(state.withRollups(state.chunks()));
            // A chunk that is not in this state may be from a later one.
            damaged.keySet()
                    .removeIf(chunk -> !listed.contains(chunk)
                            && state.version() == table.state().version());
        }
        return Map.copyOf(damaged);
    }

    List<Chunk> damaged(Harm harm) {
        return damaged().entrySet().stream()
                .filter(chunk -> chunk.getValue() == harm)
                .map(Map.Entry::getKey)
                .sorted(Comparator.comparingLong(Chunk::position))
                .toList();
    }

    public List<Damage> damage() {
        List<String> messages = new ArrayList<>();
        if (!table.state().listWhole()) {
            messages.add(describeList());
        }
        for (Harm harm : Harm.values()) {
            damaged(harm).forEach(chunk -> messages.add(describe(chunk, harm)));
        }
        return messages.stream().map(text -> new Damage(table.name(), text)).toList();
    }

    /** Fails if chunks are missing from a state, since any row could have been in them. */
    public void requireWhole(TableState state) {
        if (!state.listWhole()) {
            throw new TarnException(ErrorCode.DAMAGED, describeList());
        }
    }

    String qualifiedName() {
        return file.name() + "." + table.name();
    }

    private Harm note(Chunk chunk, int number, boolean rollup) {
        Harm harm = rollup ? Harm.ROLLUP : PartNumbers.isSummary(number) ? Harm.SUMMARY : Harm.ROWS;
        damaged.merge(chunk, harm, (one, other) -> one.compareTo(other) > 0 ? one : other);
        return harm;
    }

    private boolean isRollup(Chunk chunk) {
        return table.state().rollups().all().stream()
                .anyMatch(rollup -> rollup.summary().equals(chunk));
    }

    private String describe(Chunk chunk, Harm harm) {
        String start = "Table " + qualifiedName() + " is damaged: ";
        if (harm != Harm.ROWS) {
            return start + (harm == Harm.ROLLUP ? "rollup " : "a summary of chunk ") + chunk.id()
                    + " fails its checksum. The node makes it again from the rows. Try again shortly.";
        }
        Range times = chunk.outline().times();
        String span = times.least() instanceof Long least && times.greatest() instanceof Long greatest
                ? " from " + Instant.EPOCH.plus(least, ChronoUnit.MICROS) + " to "
                        + Instant.EPOCH.plus(greatest, ChronoUnit.MICROS)
                : "";
        return start + "chunk " + chunk.id() + ", of " + chunk.rows() + " rows" + span + ", fails its checksum. "
                + remedy();
    }

    private String describeList() {
        TableState state = table.state();
        long missing = state.tally().rows() - ChunkListTally.of(state.chunks()).rows();
        String what = state.tally().trusted() && missing > 0
                ? "its list of chunks lacks " + missing + " rows. "
                : "its list of chunks fails its checksum, so rows may be missing. ";
        return "Table " + qualifiedName() + " is damaged: " + what + remedy();
    }

    private String remedy() {
        return "The node restores the rows from a replica or its archive. If neither has them, restore a backup, or give them up with: discard damaged rows where dbms = %s"
                .formatted(file.name());
    }
}
