package tarn.intake.rows;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The distinct texts of one block's column. Looking up a text that is already there makes no object. */
public final class Dictionary {
    private static final int SPREAD = 0x9E3779B9;
    private static final int ENTRY_BYTES = 80;

    /** Texts can be made to collide, so long probes give way to a map that keeps collisions in trees. */
    private static final int LONGEST_PROBE = 64;

    private String[] texts = new String[2];
    private int[] hashes = new int[2];

    /** For each code, the one that last came after it. Tags mostly repeat, or come round in the same order. */
    private int[] successors = new int[2];

    private int[] slots = new int[4];
    private @Nullable Map<String, Integer> crowded;
    private int size;
    private int last;
    private long bytes;
    private boolean anyBroken;

    /** The code of a text. Codes count up from 0. */
    public int code(char[] text, int offset, int length) {
        int code = successors[last];
        if (size == 0 || !same(texts[code], text, offset, length)) {
            code = crowded == null ? find(text, offset, length) : codeInMap(new String(text, offset, length));
            successors[last] = code;
        }
        last = code;
        return code;
    }

    private int find(char[] text, int offset, int length) {
        int hash = 0;
        for (int at = offset; at < offset + length; at++) {
            hash = 31 * hash + text[at];
        }
        int slot = slotOf(hash);
        for (int probe = 0; probe < LONGEST_PROBE; probe++) {
            int code = slots[slot] - 1;
            if (code < 0) {
                slots[slot] = size + 1;
                hashes[size] = hash;
                return add(new String(text, offset, length));
            }
            if (hashes[code] == hash && same(texts[code], text, offset, length)) {
                return code;
            }
            slot = (slot + 1) & (slots.length - 1);
        }
        return codeInMap(new String(text, offset, length));
    }

    int code(String text) {
        return crowded == null && text.length() <= Field.LONG_TEXT
                ? find(text.toCharArray(), 0, text.length())
                : codeInMap(text);
    }

    private int codeInMap(String text) {
        if (crowded == null) {
            crowded = new HashMap<>();
            for (int code = 0; code < size; code++) {
                crowded.put(texts[code], code);
            }
        }
        return crowded.computeIfAbsent(text, this::add);
    }

    public String text(int code) {
        return texts[code];
    }

    public int size() {
        return size;
    }

    /** Roughly the heap that the texts take. */
    long bytes() {
        return bytes;
    }

    String[] texts() {
        return Arrays.copyOf(texts, size);
    }

    boolean broken(int code) {
        return anyBroken && Excerpt.broken(texts[code]);
    }

    private int add(String text) {
        anyBroken |= Excerpt.broken(text);
        texts[size++] = text;
        bytes += ENTRY_BYTES + text.length();
        if (size == texts.length) {
            grow();
        }
        return size - 1;
    }

    private void grow() {
        texts = Arrays.copyOf(texts, 2 * size);
        hashes = Arrays.copyOf(hashes, 2 * size);
        successors = Arrays.copyOf(successors, 2 * size);
        slots = new int[4 * size];
        for (int code = 0; code < size && crowded == null; code++) {
            int slot = slotOf(hashes[code]);
            while (slots[slot] != 0) {
                slot = (slot + 1) & (slots.length - 1);
            }
            slots[slot] = code + 1;
        }
    }

    private int slotOf(int hash) {
        return (hash * SPREAD) >>> Integer.numberOfLeadingZeros(slots.length - 1);
    }

    /** From the end, where the tags of one column mostly differ. */
    private static boolean same(String known, char[] text, int offset, int length) {
        if (known.length() != length) {
            return false;
        }
        for (int at = length - 1; at >= 0; at--) {
            if (known.charAt(at) != text[offset + at]) {
                return false;
            }
        }
        return true;
    }
}
