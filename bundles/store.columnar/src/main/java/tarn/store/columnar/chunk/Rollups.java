package tarn.store.columnar.chunk;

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

/** A table's rollups, and the runs of its chunks that have yet to get one. It never changes. */
public final class Rollups {
    public static final Rollups NONE = new Rollups(List.of(), List.of());

    private final List<Rollup> all;

    /** By first chunk, the longest first. */
    private final Map<Chunk, List<Rollup>> byStart = new HashMap<>();

    private final List<List<Chunk>> missing = new ArrayList<>();

    /** Those that the plan no longer asks for, as their run has grown. They are as true as ever. */
    private final Set<Rollup> outgrown = Collections.newSetFromMap(new IdentityHashMap<>());

    public Rollups(List<Rollup> all, List<Chunk> settled) {
        this.all = all.stream()
                .sorted(Comparator.comparingInt(rollup -> -rollup.chunks().size()))
                .toList();
        for (Rollup rollup : this.all) {
            byStart.computeIfAbsent(rollup.chunks().get(0), start -> new ArrayList<>())
                    .add(rollup);
        }
        outgrown.addAll(all);
        for (List<Chunk> run : RollupPlan.runs(settled)) {
            startingAt(run.get(0)).stream()
                    .filter(rollup -> rollup.chunks().size() == run.size())
                    .findAny()
                    .ifPresentOrElse(outgrown::remove, () -> missing.add(run));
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
        return outgrown.stream()
                .filter(rollup -> rollup.first() <= added.last() && rollup.last() >= added.first())
                .toList();
    }

    /** Those that sum up any of these chunks. */
    public List<Rollup> over(List<Chunk> chunks) {
        Set<Chunk> some = new HashSet<>(chunks);
        return all.stream()
                .filter(rollup -> rollup.chunks().stream().anyMatch(some::contains))
                .toList();
    }

    /**
     * Offers each rollup whose chunks are all among these, the longest first. Returns those that no taken one covers.
     */
    public List<Chunk> cover(List<Chunk> chunks, Predicate<Rollup> taker) {
        List<Chunk> rest = new ArrayList<>();
        int at = 0;
        while (at < chunks.size()) {
            int covered = covered(chunks, at, taker);
            if (covered == 0) {
                rest.add(chunks.get(at++));
            }
            at += covered;
        }
        return rest;
    }

    private int covered(List<Chunk> chunks, int from, Predicate<Rollup> taker) {
        for (Rollup rollup : startingAt(chunks.get(from))) {
            int to = from + rollup.chunks().size();
            if (to <= chunks.size() && rollup.chunks().equals(chunks.subList(from, to)) && taker.test(rollup)) {
                return to - from;
            }
        }
        return 0;
    }

    private List<Rollup> startingAt(Chunk chunk) {
        return byStart.getOrDefault(chunk, List.of());
    }
}
