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
import tarn.store.columnar.file.ChunkList;
import tarn.store.columnar.file.ChunkListTally;

/**
 * A table as one commit left it. Its chunks are in order: the settled ones, and then the loose ones that compaction has
 * yet to finish. A write copies only the second list, which stays short.
 *
 * @param tally of all its chunks, those that damage has taken off the list included
 * @param listWhole whether there are none of those
 */
public record TableState(
        Schema schema,
        List<Chunk> settled,
        List<Chunk> loose,
        long version,
        List<Stretch> settledStretches,
        Rollups rollups,
        ChunkListTally tally,
        boolean listWhole) {
    static final TableState EMPTY =
            new TableState(Schema.EMPTY, List.of(), List.of(), 0, List.of(), Rollups.NONE, ChunkListTally.ZERO, true);

    static TableState of(Schema schema, ChunkList list) {
        return EMPTY.append(schema, List.of())
                .replace(List.of(), list.chunks())
                .replaceRollups(List.of(), list.rollups())
                .with(list.tally());
    }

    /** Takes the chunks that are listed to be all that there are. */
    TableState recounted() {
        ChunkListTally found = ChunkListTally.of(chunks());
        return with(new ChunkListTally(found.rows(), found.digest(), tally.end(), true));
    }

    private TableState with(ChunkListTally stored) {
        return new TableState(
                schema, settled, loose, version, settledStretches, rollups, stored, stored.matches(chunks()));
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
        return tally.end();
    }

    TableState append(Schema grown, List<Chunk> added) {
        List<Chunk> longer = new ArrayList<>(loose.size() + added.size());
        longer.addAll(loose);
        longer.addAll(added);
        return new TableState(
                grown,
                settled,
                longer,
                version + 1,
                settledStretches,
                rollups,
                tally.replace(List.of(), added),
                listWhole);
    }

    /** The rollups of the removed chunks go with them. */
    TableState replace(List<Chunk> removed, List<Chunk> added) {
        List<Chunk> nowSettled = replace(settled, true, removed, added);
        List<Chunk> nowLoose = replace(loose, false, removed, added);
        ChunkListTally after = tally.replace(removed, added);
        return nowSettled.equals(settled)
                ? new TableState(schema, settled, nowLoose, version + 1, settledStretches, rollups, after, listWhole)
                : new TableState(
                                schema,
                                nowSettled,
                                nowLoose,
                                version,
                                Stretch.of(nowSettled),
                                rollups,
                                after,
                                listWhole)
                        .replaceRollups(rollupsOver(removed), List.of());
    }

    TableState replaceRollups(List<Rollup> removed, List<Rollup> added) {
        List<Rollup> all = new ArrayList<>(rollups.all());
        all.removeAll(removed);
        all.addAll(added);
        return new TableState(
                schema, settled, loose, version + 1, settledStretches, new Rollups(all, settled), tally, listWhole);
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
