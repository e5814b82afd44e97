package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tarn.api.data.Schema;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkGroup;
import tarn.store.columnar.file.ChunkList;
import tarn.store.columnar.file.ChunkListTotals;
import tarn.store.columnar.rollup.Rollup;
import tarn.store.columnar.rollup.RollupIndex;

/**
 * The immutable state of a table after one commit. Its chunks are in two ordered lists: the sealed ones, and the
 * unsealed ones that compaction has not finished with. A write copies only the second list, which stays short.
 *
 * @param totals over all of the table's chunks, including any whose entries were lost to damage
 * @param listComplete whether no entry was lost
 */
public record TableState(
        Schema schema,
        List<Chunk> sealed,
        List<Chunk> unsealed,
        long version,
        List<ChunkGroup> sealedGroups,
        RollupIndex rollupIndex,
        ChunkListTotals totals,
        boolean listComplete) {
    static final TableState EMPTY = new TableState(
            Schema.EMPTY, List.of(), List.of(), 0, List.of(), RollupIndex.NONE, ChunkListTotals.ZERO, true);

    static TableState of(Schema schema, ChunkList list) {
        return EMPTY.append(schema, List.of())
                .replace(List.of(), list.chunks())
                .replaceRollups(List.of(), list.rollups())
                .withTotals(list.totals());
    }

    /** Recomputes the totals from the listed chunks, which marks the list as complete. */
    TableState recounted() {
        ChunkListTotals found = ChunkListTotals.of(chunks());
        return withTotals(new ChunkListTotals(found.rows(), found.digest(), totals.nextPosition(), true));
    }

    private TableState withTotals(ChunkListTotals stored) {
        return new TableState(
                schema, sealed, unsealed, version, sealedGroups, rollupIndex, stored, stored.matches(chunks()));
    }

    public List<Chunk> chunks() {
        List<Chunk> all = new ArrayList<>(sealed.size() + unsealed.size());
        all.addAll(sealed);
        all.addAll(unsealed);
        return all;
    }

    /** All the chunks in order, in groups. */
    public List<ChunkGroup> chunkGroups() {
        List<ChunkGroup> all = new ArrayList<>(sealedGroups);
        all.addAll(ChunkGroup.of(unsealed));
        return all;
    }

    /** How many rows the totals count beyond those of the listed chunks. */
    public long unlistedRows() {
        return totals.rows() - ChunkListTotals.of(chunks()).rows();
    }

    int columnCount() {
        return schema.columns().size();
    }

    long nextPosition() {
        return totals.nextPosition();
    }

    TableState append(Schema newSchema, List<Chunk> added) {
        List<Chunk> extended = new ArrayList<>(unsealed.size() + added.size());
        extended.addAll(unsealed);
        extended.addAll(added);
        return new TableState(
                newSchema,
                sealed,
                extended,
                version + 1,
                sealedGroups,
                rollupIndex,
                totals.replace(List.of(), added),
                listComplete);
    }

    /** Also removes the rollups that cover the removed chunks. */
    TableState replace(List<Chunk> removed, List<Chunk> added) {
        List<Chunk> newSealed = replace(sealed, true, removed, added);
        List<Chunk> newUnsealed = replace(unsealed, false, removed, added);
        ChunkListTotals after = totals.replace(removed, added);
        return newSealed.equals(sealed)
                ? new TableState(
                        schema, sealed, newUnsealed, version + 1, sealedGroups, rollupIndex, after, listComplete)
                : new TableState(
                                schema,
                                newSealed,
                                newUnsealed,
                                version,
                                ChunkGroup.of(newSealed),
                                rollupIndex,
                                after,
                                listComplete)
                        .replaceRollups(rollupsCovering(removed), List.of());
    }

    TableState replaceRollups(List<Rollup> removed, List<Rollup> added) {
        List<Rollup> all = new ArrayList<>(rollupIndex.all());
        all.removeAll(removed);
        all.addAll(added);
        return new TableState(
                schema,
                sealed,
                unsealed,
                version + 1,
                sealedGroups,
                new RollupIndex(all, sealed),
                totals,
                listComplete);
    }

    List<Rollup> rollupsCovering(List<Chunk> chunks) {
        List<Chunk> covered = filterBySealed(true, chunks);
        return covered.isEmpty() ? List.of() : rollupIndex.covering(covered);
    }

    /** These chunks, and the summary chunks of the rollups that cover them. */
    List<Chunk> withRollups(List<Chunk> chunks) {
        return Stream.concat(chunks.stream(), rollupsCovering(chunks).stream().map(Rollup::summary))
                .toList();
    }

    private static List<Chunk> replace(List<Chunk> chunks, boolean sealed, List<Chunk> removed, List<Chunk> added) {
        Set<Chunk> toRemove = new HashSet<>(filterBySealed(sealed, removed));
        List<Chunk> toAdd = filterBySealed(sealed, added);
        if (toRemove.isEmpty() && toAdd.isEmpty()) {
            return chunks;
        }
        List<Chunk> changed = new ArrayList<>(chunks);
        changed.removeAll(toRemove);
        changed.addAll(toAdd);
        changed.sort(Comparator.comparingLong(Chunk::position));
        return changed;
    }

    private static List<Chunk> filterBySealed(boolean sealed, List<Chunk> chunks) {
        List<Chunk> kept = new ArrayList<>(chunks);
        kept.removeIf(chunk -> chunk.stats().sealed() != sealed);
        return kept;
    }
}
