package tarn.store.columnar.metadata;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.columns.codec.VectorCodec;

/** A chunk's first part, which lists its columns and grouping sets. Columns that are entirely null are omitted. */
public record ChunkDirectory(Map<String, DirectoryColumn> columns, List<GroupingSet> groupingSets) {
    /** The directory's part number. A packed chunk has its rows there instead. */
    public static final int PART = 0;

    /** The cache counts a shared directory's size, divided by this, against each chunk. */
    public static final int ASSUMED_CHUNKS_PER_DIRECTORY = 16;

    private static final int SLOT_BITS = 16;
    public static final int MAX_SLOT = (1 << SLOT_BITS) - 1;

    /**
     * A column's entry in the directory.
     *
     * @param slot from 1; it is also the number of the part that holds the column's values
     * @param groupingSetMask a bit for each grouping set that summarises the column
     */
    public record DirectoryColumn(int slot, ColumnType type, int groupingSetMask) {
        public boolean isSummarisedBy(GroupingSet groupingSet) {
            return (groupingSetMask >> groupingSet.number() & 1) == 1;
        }
    }

    /**
     * Gives the columns their slots, in order.
     *
     * @param masksBySlot each column's {@link DirectoryColumn#groupingSetMask}
     */
    public static ChunkDirectory of(List<Column> columns, int[] masksBySlot, List<GroupingSet> groupingSets) {
        Map<String, DirectoryColumn> entries = new LinkedHashMap<>();
        for (Column column : columns) {
            int slot = entries.size() + 1;
            entries.put(column.name(), new DirectoryColumn(slot, column.type(), masksBySlot[slot]));
        }
        return new ChunkDirectory(entries, groupingSets);
    }

    /** The number of the part that holds a grouping set's keys and row counts. */
    public static int groupsPart(GroupingSet groupingSet) {
        return groupingSet.number() << SLOT_BITS;
    }

    public static int summaryPart(GroupingSet groupingSet, int slot) {
        return groupsPart(groupingSet) | slot;
    }

    public long bytes() {
        return 256 + 128L * (columns.size() + groupingSets.size());
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeUnsigned(columns.size());
        columns.forEach((name, column) -> {
            out.writeText(name);
            VectorCodec.writeType(out, column.type());
            out.writeUnsigned(column.groupingSetMask());
        });
        out.writeUnsigned(groupingSets.size());
        for (GroupingSet groupingSet : groupingSets) {
            out.writeByte(groupingSet.number());
            out.writeUnsigned(groupingSet.tags().size());
            groupingSet.tags().forEach(out::writeText);
            out.writeUnsigned(groupingSet.sliceMicros());
        }
        groupingSets.stream()
                .filter(groupingSet -> groupingSet.rows() > 0)
                .forEach(groupingSet -> out.writeUnsigned(groupingSet.rows()));
        return out.toArray();
    }

    public static ChunkDirectory decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, 0);
        Map<String, DirectoryColumn> columns = new LinkedHashMap<>();
        int count = in.readCount();
        for (int slot = 1; slot <= count; slot++) {
            columns.put(in.readText(), new DirectoryColumn(slot, VectorCodec.readType(in), in.readCount()));
        }
        List<GroupingSet> groupingSets = new ArrayList<>();
        for (int left = in.readCount(); left > 0; left--) {
            int number = in.readByte();
            List<String> tags = new ArrayList<>();
            for (int tagsLeft = in.readCount(); tagsLeft > 0; tagsLeft--) {
                tags.add(in.readText());
            }
            groupingSets.add(new GroupingSet(number, tags, in.readUnsigned()));
        }
        if (in.position() < bytes.length) {
            groupingSets.replaceAll(groupingSet -> new GroupingSet(
                    groupingSet.number(), groupingSet.tags(), groupingSet.sliceMicros(), in.readCount()));
        }
        return new ChunkDirectory(columns, groupingSets);
    }
}
