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

/** A table's rollups, and the runs of its chunks that have yet to get one. It never changes. */
public final class RollupIndex {
    public static final RollupIndex NONE = new RollupIndex(List.of(), List.of());

    private final List<Rollup> all;

    /** By first chunk, the longest first. */
    private final Map<Chunk, List<Rollup>> byStart = new HashMap<>();

    private final List<List<Chunk>> missing = new ArrayList<>();

    /** Those that the plan no longer asks for, as their run has grown. They are as true as ever. */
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

    /** Each run comes after those within it. */
    public List<List<Chunk>> missing() {
        return missing;
    }

    /** Those that a new rollup takes the place of, in whole or in part. */
    public List<Rollup> replacedBy(Rollup added) {
        return superseded.stream()
                .filter(rollup -> rollup.firstPosition() <= added.lastPosition()
                        && rollup.lastPosition() >= added.firstPosition())
                .toList();
    }

    /** Those that sum up any of these chunks. */
    public List<Rollup> covering(List<Chunk> chunks) {
        Set<Chunk> wanted = new HashSet<>(chunks);
        return all.stream()
                .filter(rollup -> rollup.chunks().stream().anyMatch(wanted::contains))
                .toList();
    }

    /**
     * Offers each rollup whose chunks are all among these, the longest first. Returns those that no taken one covers.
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
