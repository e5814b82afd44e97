package tarn.store.columnar.chunk;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/** Chooses the groupings that are worth summarising for a chunk. */
final class Facets {
    private static final int FEWEST_ROWS_PER_TAG = 24;
    private static final int FEWEST_ROWS_PER_SLICE = 512;

    /** Small integers are as often readings as tags, so they get a facet only where texts leave room. */
    private static final int MOST_WITH_NUMBERS = 5;

    private Facets() {}

    /** A facet, and if it is by tags the first row of each group, in order. */
    record Choice(Facet facet, List<Integer> firstRows) {}

    /** A column with few values, and for each row a code from 0 to {@code values} - 1. */
    private record Tag(String name, int[] codes, int values, boolean text) {}

    /**
     * The whole, the time slices, and then tags, up to a number of facets. A tag that follows from another, as a site
     * does from its device, shares that one's facet.
     */
    static List<Choice> choose(Block block, Range times, int most) {
        List<Choice> facets = new ArrayList<>(List.of(new Choice(Facet.WHOLE, List.of())));
        long slice = sliceMicros(times, block.rows());
        if (slice > 0) {
            facets.add(new Choice(new Facet(facets.size() + 1, List.of(), slice), List.of()));
        }
        List<Tag> tags = tags(block, most >= MOST_WITH_NUMBERS);
        while (!tags.isEmpty() && facets.size() < (tags.get(0).text() ? most : MOST_WITH_NUMBERS)) {
            Tag lead = tags.remove(0);
            List<String> names = new ArrayList<>(List.of(lead.name()));
            tags.removeIf(tag -> follows(tag, lead, block.rows()) && names.add(tag.name()));
            facets.add(new Choice(new Facet(facets.size() + 1, names, 0), firstRows(lead, block.rows())));
        }
        return facets;
    }

    private static long sliceMicros(Range times, int rows) {
        if (!times.mayBeNull() && times.least() instanceof Long least && times.greatest() instanceof Long greatest) {
            for (long width : TimeGrid.WIDTHS) {
                long slices = Math.floorDiv(greatest, width) - Math.floorDiv(least, width) + 1;
                if (slices <= rows / FEWEST_ROWS_PER_SLICE) {
                    return slices > 1 ? width : 0;
                }
            }
        }
        return 0;
    }

    /** Texts before numbers, and those with more values first, since others may follow from them. */
    private static List<Tag> tags(Block block, boolean withNumbers) {
        List<Tag> tags = new ArrayList<>();
        int mostValues = block.rows() / FEWEST_ROWS_PER_TAG;
        for (int i = 0; i < block.names().size(); i++) {
            String name = block.names().get(i);
            Vector vector = block.vectors().get(i);
            Tag tag = null;
            if (vector instanceof Vector.Texts texts) {
                tag = textTag(name, texts, block.rows(), mostValues);
            } else if (withNumbers && vector instanceof Vector.Longs longs) {
                tag = numberTag(name, longs, block.rows(), mostValues);
            }
            if (tag != null && !Column.SYSTEM.contains(new Column(name, vector.type()))) {
                tags.add(tag);
            }
        }
        tags.sort(Comparator.comparing(Tag::text).thenComparingInt(Tag::values).reversed());
        return tags;
    }

    private static @Nullable Tag textTag(String name, Vector.Texts texts, int rows, int mostValues) {
        int entries = texts.dictionary().length;
        if (entries > mostValues || (entries < 2 && texts.nulls() == null)) {
            return null;
        }
        if (texts.nulls() == null) {
            return new Tag(name, texts.codes(), entries, true);
        }
        int[] codes = new int[rows];
        Arrays.setAll(codes, row -> texts.isNull(row) ? entries : texts.codes()[row]);
        return new Tag(name, codes, entries + 1, true);
    }

    private static @Nullable Tag numberTag(String name, Vector.Longs longs, int rows, int mostValues) {
        if (longs.type() == ColumnType.TIMESTAMP || longs.nulls() != null) {
            return null;
        }
        Range range = Range.of(longs, rows);
        if (range.least() instanceof Long least && range.greatest() instanceof Long greatest) {
            long span = greatest - least;
            if (span > 0 && span < mostValues) {
                int[] codes = new int[rows];
                Arrays.setAll(codes, row -> (int) (longs.values()[row] - least));
                return new Tag(name, codes, (int) span + 1, false);
            }
        }
        return null;
    }

    private static List<Integer> firstRows(Tag tag, int rows) {
        List<Integer> firstRows = new ArrayList<>();
        boolean[] met = new boolean[tag.values()];
        for (int row = 0; row < rows && firstRows.size() < met.length; row++) {
            if (!met[tag.codes()[row]]) {
                met[tag.codes()[row]] = true;
                firstRows.add(row);
            }
        }
        return firstRows;
    }

    private static boolean follows(Tag tag, Tag lead, int rows) {
        int[] codeFor = new int[lead.values()];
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
