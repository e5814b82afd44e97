package tarn.store.columnar.rollup;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import tarn.store.columnar.chunk.Chunk;

/** An immutable index of a table's rollups, and of the runs of chunks that still need one. */
public final class RollupIndex {
    public static final RollupIndex NONE = new RollupIndex(List.of(), List.of());

    private final List<Rollup> all;

    /** The rollups by their first chunk, longest first. */
    private final Map<Chunk, List<Rollup>> byStart = new HashMap<>();

    private final List<List<Chunk>> missing = new ArrayList<>();

    /** Rollups that the planner no longer wants because their run has grown. They remain correct. */
    private final Set<Rollup> superseded = Collections.newSetFromMap(new IdentityHashMap<>());

    public RollupIndex(List<Rollup> all, List<Chunk> sealed) {
        this.all = all.stream()
                .sorted(Comparator.comparingInt(rollup -> -rollup.chunks().size()))
                .toList();
        for (Rollup rollup : this.all) {
            byStart.computeIfAbsent(rollup.chunks().get(0), start -> new ArrayList<>())
                    .add(rollup);
        }
        superseded.addAll(all);
        for (List<Chunk> run : RollupPlanner.runs(sealed)) {
            startingAt(run.get(0)).stream()
                    .filter(rollup -> rollup.chunks().size() == run.size())
                    .findAny()
                    .ifPresentOrElse(superseded::remove, () -> missing.add(run));
        }
    }

    public List<Rollup> all() {
        return all;
    }

    /** The runs that need a rollup. Each comes after the runs that it contains. */
    public List<List<Chunk>> missing() {
        return missing;
    }

    /** The superseded rollups that overlap a new one. */
    public List<Rollup> replacedBy(Rollup added) {
        return superseded.stream()
                .filter(rollup -> rollup.firstPosition() <= added.lastPosition()
                        && rollup.lastPosition() >= added.firstPosition())
                .toList();
    }

    /** The rollups that cover any of these chunks. */
    public List<Rollup> covering(List<Chunk> chunks) {
        Set<Chunk> wanted = new HashSet<>(chunks);
        return all.stream()
                .filter(rollup -> rollup.chunks().stream().anyMatch(wanted::contains))
                .toList();
    }

    /**
     * Offers the consumer each rollup whose chunks are all in the list, longest first. Returns the chunks that no
     * accepted rollup covers.
     */
    public List<Chunk> cover(List<Chunk> chunks, Predicate<Rollup> consumer) {
        List<Chunk> uncovered = new ArrayList<>();
        int index = 0;
        while (index < chunks.size()) {
            int covered = coveredCount(chunks, index, consumer);
            if (covered == 0) {
                uncovered.add(chunks.get(index++));
            }
            index += covered;
        }
        return uncovered;
    }

    private int coveredCount(List<Chunk> chunks, int from, Predicate<Rollup> consumer) {
        for (Rollup rollup : startingAt(chunks.get(from))) {
            int to = from + rollup.chunks().size();
            if (to <= chunks.size() && rollup.chunks().equals(chunks.subList(from, to)) && consumer.test(rollup)) {
                return to - from;
            }
        }
        return 0;
    }

    private List<Rollup> startingAt(Chunk chunk) {
        return byStart.getOrDefault(chunk, List.of());
    }
}
