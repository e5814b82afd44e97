package tarn.columns.compute;

/** A dictionary that can only be searched, held in three objects however many entries it has. */
final class PackedTexts {
    private final String joined;
    private final int[] starts;
    private final short[] hashes;

    PackedTexts(String[] entries) {
        joined = String.join("", entries);
        starts = new int[entries.length + 1];
        hashes = new short[entries.length];
        for (int i = 0; i < entries.length; i++) {
            starts[i + 1] = starts[i] + entries[i].length();
            hashes[i] = (short) entries[i].hashCode();
        }
    }

    /** The place of an entry; -1 if there is none. */
    int indexOf(String text) {
        short hash = (short) text.hashCode();
        for (int i = 0; i < hashes.length; i++) {
            if (hashes[i] == hash && starts[i + 1] - starts[i] == text.length() && joined.startsWith(text, starts[i])) {
                return i;
            }
        }
        return -1;
    }

    long bytes() {
        return Values.bytes(joined) + 6L * starts.length;
    }
}
