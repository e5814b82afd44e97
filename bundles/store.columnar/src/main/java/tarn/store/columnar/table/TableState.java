package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tarn.api.data.Schema;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.Rollup;
import tarn.store.columnar.chunk.Rollups;
import tarn.store.columnar.chunk.Stretch;

/**
 * A table as one commit left it. Its chunks are in order: the settled ones, and then the loose ones that compaction has
 * yet to finish. A write copies only the second list, which stays short.
 */
public record TableState(
        Schema schema,
        List<Chunk> settled,
        List<Chunk> loose,
        long version,
        List<Stretch> settledStretches,
        Rollups rollups) {
    static final TableState EMPTY = new TableState(Schema.EMPTY, List.of(), List.of(), 0, List.of(), Rollups.NONE);

    static TableState of(Schema schema, List<Chunk> chunks) {
        return new TableState(schema, List.of(), List.of(), 0, List.of(), Rollups.NONE).replace(List.of(), chunks);
    }

    public List<Chunk> chunks() {
        List<Chunk> all = new ArrayList<>(settled.size() + loose.size());
        all.addAll(settled);
        all.addAll(loose);
        return all;
    }

    /** The same chunks, in the same order. */
    public List<Stretch> stretches() {
        List<Stretch> all = new ArrayList<>(settledStretches);
        all.addAll(Stretch.of(loose));
        return all;
    }

    int width() {
        return schema.columns().size();
    }

    long nextPosition() {
        List<Chunk> last = loose.isEmpty() ? settled : loose;
        return last.isEmpty()
                ? 0
                : last.get(last.size() - 1).position()
                        + last.get(last.size() - 1).rows();
    }

    TableState append(Schema grown, List<Chunk> added) {
        List<Chunk> longer = new ArrayList<>(loose.size() + added.size());
        longer.addAll(loose);
        longer.addAll(added);
        return new TableState(grown, settled, longer, version + 1, settledStretches, rollups);
    }

    /** The rollups of the removed chunks go with them. */
    TableState replace(List<Chunk> removed, List<Chunk> added) {
        List<Chunk> nowSettled = replace(settled, true, removed, added);
        List<Chunk> nowLoose = replace(loose, false, removed, added);
        return nowSettled.equals(settled)
                ? new TableState(schema, settled, nowLoose, version + 1, settledStretches, rollups)
                : new TableState(schema, nowSettled, nowLoose, version, Stretch.of(nowSettled), rollups)
                        .replaceRollups(rollupsOver(removed), List.of());
    }

    TableState replaceRollups(List<Rollup> removed, List<Rollup> added) {
        List<Rollup> all = new ArrayList<>(rollups.all());
        all.removeAll(removed);
        all.addAll(added);
        return new TableState(schema, settled, loose, version + 1, settledStretches, new Rollups(all, settled));
    }

    List<Rollup> rollupsOver(List<Chunk> chunks) {
        List<Chunk> covered = like(true, chunks);
        return covered.isEmpty() ? List.of() : rollups.over(covered);
    }

    /** These chunks, and the summaries of their rollups. */
    List<Chunk> withRollups(List<Chunk> chunks) {
        return Stream.concat(chunks.stream(), rollupsOver(chunks).stream().map(Rollup::summary))
                .toList();
    }

    private static List<Chunk> replace(List<Chunk> chunks, boolean settled, List<Chunk> removed, List<Chunk> added) {
        Set<Chunk> leaving = new HashSet<>(like(settled, removed));
        List<Chunk> coming = like(settled, added);
        if (leaving.isEmpty() && coming.isEmpty()) {
            return chunks;
        }
        List<Chunk> changed = new ArrayList<>(chunks);
        changed.removeAll(leaving);
        changed.addAll(coming);
        changed.sort(Comparator.comparingLong(Chunk::position));
        return changed;
    }

    private static List<Chunk> like(boolean settled, List<Chunk> chunks) {
        return chunks.stream()
                .filter(chunk -> chunk.outline().settled() == settled)
                .toList();
    }
}
