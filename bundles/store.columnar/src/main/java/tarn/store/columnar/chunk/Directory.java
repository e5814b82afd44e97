package tarn.store.columnar.chunk;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tarn.api.data.ColumnType;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.columns.codec.VectorCodec;

/** A chunk's first part, which says what the others are. A column that is null throughout is left out. */
record Directory(Map<String, Entry> columns, List<Facet> facets) {
    /** The number of this part, and of a packed chunk's only one. */
    static final int PART = 0;

    /** A directory that is shared counts in the cache as if among so many chunks. */
    static final int SHARERS = 16;

    private static final int SLOT_BITS = 16;
    static final int LAST_SLOT = (1 << SLOT_BITS) - 1;

    /**
     * One column.
     *
     * @param slot from 1; it is also the number of the part that holds the column's values
     * @param facets a bit for each facet that summarises it
     */
    record Entry(int slot, ColumnType type, int facets) {
        boolean summarisedBy(Facet facet) {
            return (facets >> facet.number() & 1) == 1;
        }
    }

    /** The part that holds a facet's groups. */
    static int groupsPart(Facet facet) {
        return facet.number() << SLOT_BITS;
    }

    static int summaryPart(Facet facet, int slot) {
        return groupsPart(facet) | slot;
    }

    long bytes() {
        return 256 + 128L * (columns.size() + facets.size());
    }

    byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeUnsigned(columns.size());
        columns.forEach((name, entry) -> {
            out.writeText(name);
            VectorCodec.writeType(out, entry.type());
            out.writeUnsigned(entry.facets());
        });
        out.writeUnsigned(facets.size());
        for (Facet facet : facets) {
            out.writeByte(facet.number());
            out.writeUnsigned(facet.tags().size());
            facet.tags().forEach(out::writeText);
            out.writeUnsigned(facet.sliceMicros());
        }
        facets.stream().filter(facet -> facet.rows() > 0).forEach(facet -> out.writeUnsigned(facet.rows()));
        return out.toArray();
    }

    static Directory decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, 0);
        Map<String, Entry> columns = new LinkedHashMap<>();
        int count = in.readCount();
        for (int slot = 1; slot <= count; slot++) {
            columns.put(in.readText(), new Entry(slot, VectorCodec.readType(in), in.readCount()));
        }
        List<Facet> facets = new ArrayList<>();
        for (int left = in.readCount(); left > 0; left--) {
            int number = in.readByte();
            List<String> tags = new ArrayList<>();
            for (int tagsLeft = in.readCount(); tagsLeft > 0; tagsLeft--) {
                tags.add(in.readText());
            }
            facets.add(new Facet(number, tags, in.readUnsigned()));
        }
        if (in.position() < bytes.length) {
            facets.replaceAll(facet -> new Facet(facet.number(), facet.tags(), facet.sliceMicros(), in.readCount()));
        }
        return new Directory(columns, facets);
    }
}
