package tarn.store.columnar.encode;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.store.columnar.metadata.ColumnRange;
import tarn.store.columnar.metadata.GroupingSet;
import tarn.store.columnar.metadata.TimeGrid;

/** Chooses the grouping sets that are worth summarising for a chunk. */
final class GroupingSetSelector {
    private static final int MIN_ROWS_PER_TAG_VALUE = 24;
    private static final int MIN_ROWS_PER_SLICE = 512;

    /**
     * A small integer may be a reading and not a tag. It gets a grouping set only while the chunk has fewer than this.
     */
    private static final int MAX_SETS_WITH_INTEGER_TAGS = 5;

    private GroupingSetSelector() {}

    /** A grouping set and, if it groups by tags, the first row of each group in order. */
    record ChosenGroupingSet(GroupingSet groupingSet, List<Integer> firstRows) {}

    /** A low-cardinality column, with a code from 0 to {@code cardinality} - 1 for each row. */
    private record TagCandidate(String name, int[] codes, int cardinality, boolean text) {}

    /**
     * Chooses up to {@code maxSets} grouping sets: all rows, then time slices, then tags. A tag that another
     * determines, as a device determines its site, shares that tag's grouping set.
     */
    static List<ChosenGroupingSet> choose(Block block, ColumnRange times, int maxSets) {
        List<ChosenGroupingSet> chosen =
                new ArrayList<>(List.of(new ChosenGroupingSet(GroupingSet.ALL_ROWS, List.of())));
        long slice = sliceMicros(times, block.rows());
        if (slice > 0) {
            chosen.add(new ChosenGroupingSet(new GroupingSet(chosen.size() + 1, List.of(), slice), List.of()));
        }
        List<TagCandidate> tags = tags(block, maxSets >= MAX_SETS_WITH_INTEGER_TAGS);
        while (!tags.isEmpty() && chosen.size() < (tags.get(0).text() ? maxSets : MAX_SETS_WITH_INTEGER_TAGS)) {
            TagCandidate lead = tags.remove(0);
            List<String> names = new ArrayList<>(List.of(lead.name()));
            tags.removeIf(tag -> isDeterminedBy(tag, lead, block.rows()) && names.add(tag.name()));
            chosen.add(
                    new ChosenGroupingSet(new GroupingSet(chosen.size() + 1, names, 0), firstRows(lead, block.rows())));
        }
        return chosen;
    }

    private static long sliceMicros(ColumnRange times, int rows) {
        if (!times.mayBeNull() && times.min() instanceof Long min && times.max() instanceof Long max) {
            for (long width : TimeGrid.WIDTHS) {
                long slices = Math.floorDiv(max, width) - Math.floorDiv(min, width) + 1;
                if (slices <= rows / MIN_ROWS_PER_SLICE) {
                    return slices > 1 ? width : 0;
                }
            }
        }
        return 0;
    }

    /** Sorted with texts first, then by falling cardinality, because those are the most likely to determine others. */
    private static List<TagCandidate> tags(Block block, boolean includeIntegers) {
        List<TagCandidate> tags = new ArrayList<>();
        int maxValues = block.rows() / MIN_ROWS_PER_TAG_VALUE;
        for (int i = 0; i < block.names().size(); i++) {
            String name = block.names().get(i);
            Vector vector = block.vectors().get(i);
            TagCandidate tag = null;
            if (vector instanceof Vector.Texts texts) {
                tag = textTag(name, texts, block.rows(), maxValues);
            } else if (includeIntegers && vector instanceof Vector.Longs longs) {
                tag = integerTag(name, longs, block.rows(), maxValues);
            }
            if (tag != null && !Column.SYSTEM.contains(new Column(name, vector.type()))) {
                tags.add(tag);
            }
        }
        tags.sort(Comparator.comparing(TagCandidate::text)
                .thenComparingInt(TagCandidate::cardinality)
                .reversed());
        return tags;
    }

    private static @Nullable TagCandidate textTag(String name, Vector.Texts texts, int rows, int maxValues) {
        int entries = texts.dictionary().length;
        if (entries > maxValues || (entries < 2 && texts.nulls() == null)) {
            return null;
        }
        if (texts.nulls() == null) {
            return new TagCandidate(name, texts.codes(), entries, true);
        }
        int[] codes = new int[rows];
        Arrays.setAll(codes, row -> texts.isNull(row) ? entries : texts.codes()[row]);
        return new TagCandidate(name, codes, entries + 1, true);
    }

    private static @Nullable TagCandidate integerTag(String name, Vector.Longs longs, int rows, int maxValues) {
        if (longs.type() == ColumnType.TIMESTAMP || longs.nulls() != null) {
            return null;
        }
        ColumnRange range = ColumnRange.of(longs, rows);
        if (range.min() instanceof Long min && range.max() instanceof Long max) {
            long span = max - min;
            if (span > 0 && span < maxValues) {
                int[] codes = new int[rows];
                Arrays.setAll(codes, row -> (int) (longs.values()[row] - min));
                return new TagCandidate(name, codes, (int) span + 1, false);
            }
        }
        return null;
    }

    private static List<Integer> firstRows(TagCandidate tag, int rows) {
        List<Integer> firstRows = new ArrayList<>();
        boolean[] seen = new boolean[tag.cardinality()];
        for (int row = 0; row < rows && firstRows.size() < seen.length; row++) {
            if (!seen[tag.codes()[row]]) {
                seen[tag.codes()[row]] = true;
                firstRows.add(row);
            }
        }
        return firstRows;
    }

    private static boolean isDeterminedBy(TagCandidate tag, TagCandidate lead, int rows) {
        int[] codeFor = new int[lead.cardinality()];
        Arrays.fill(codeFor, -1);
        int[] leads = lead.codes();
        int[] codes = tag.codes();
        for (int row = 0; row < rows; row++) {
            if (codeFor[leads[row]] != codes[row]) {
                if (codeFor[leads[row]] >= 0) {
                    return false;
                }
                codeFor[leads[row]] = codes[row];
            }
        }
        return true;
    }
}
