package tarn.columns.vector;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/** Builds one vector from single values or from ranges of other vectors. Add nothing after {@link #build}. */
public final class VectorBuilder {
    private final ColumnType type;
    private final Map<String, Integer> codeByText = new HashMap<>();
    private final List<String> dictionary = new ArrayList<>();
    private long[] longs = {};
    private double[] doubles = {};
    private int[] codes = {};
    private boolean @Nullable [] nulls;
    private int capacity;
    private int size;

    public VectorBuilder(ColumnType type) {
        this(type, 16);
    }

    public VectorBuilder(ColumnType type, int expectedRows) {
        this.type = type;
        ensureCapacity(expectedRows);
    }

    public ColumnType type() {
        return type;
    }

    public int size() {
        return size;
    }

    /** The number of distinct texts so far. */
    public int dictionarySize() {
        return dictionary.size();
    }

    /** Adds to a vector of booleans, integers or timestamps. */
    public void addLong(long value) {
        ensureCapacity(1);
        longs[size++] = value;
    }

    public void addDouble(double value) {
        ensureCapacity(1);
        doubles[size++] = value;
    }

    /** Adds the value whose {@linkplain VectorOps#sortKey sort key} is given. */
    public void addSortKey(long key) {
        if (type == ColumnType.FLOAT) {
            addDouble(ScalarValues.fromSortKey(key));
        } else {
            addLong(key);
        }
    }

    public void addText(String value) {
        ensureCapacity(1);
        codes[size++] = encode(value);
    }

    public void addNull() {
        addNulls(1);
    }

    public void addNulls(int count) {
        ensureCapacity(count);
        Arrays.fill(nullFlags(), size, size + count, true);
        size += count;
    }

    /** Adds a value boxed as by {@link Vector#get}. A numeric type accepts any {@link Number}. */
    public void add(@Nullable Object value) {
        if (value == null) {
            addNull();
        } else if (type.text()) {
            addText(value.toString());
        } else if (type == ColumnType.FLOAT) {
            addDouble(((Number) value).doubleValue());
        } else if (value instanceof Boolean bool) {
            addLong(bool ? 1 : 0);
        } else {
            addLong(((Number) value).longValue());
        }
    }

    /** Adds some rows of a vector, converting them if it has another type. */
    public void addAll(Vector vector, int from, int to) {
        int count = to - from;
        if (vector.type() != type) {
            addAll(VectorOps.widen(VectorOps.slice(vector, from, to), count, type), 0, count);
            return;
        }
        ensureCapacity(count);
        if (vector instanceof Vector.Longs source) {
            System.arraycopy(source.values(), from, longs, size, count);
        } else if (vector instanceof Vector.Doubles source) {
            System.arraycopy(source.values(), from, doubles, size, count);
        } else {
            copyTexts((Vector.Texts) vector, from, count);
        }
        boolean[] sourceNulls = vector.nulls();
        if (sourceNulls != null && VectorOps.anyTrue(sourceNulls, from, to)) {
            System.arraycopy(sourceNulls, from, nullFlags(), size, count);
        }
        size += count;
    }

    public Vector build() {
        if (type.text()) {
            return new Vector.Texts(type, codes, dictionary.toArray(String[]::new), nulls);
        }
        return type == ColumnType.FLOAT ? new Vector.Doubles(doubles, nulls) : new Vector.Longs(type, longs, nulls);
    }

    private void copyTexts(Vector.Texts source, int from, int count) {
        String[] entries = source.dictionary();
        int[] sourceCodes = source.codes();
        int[] codePlusOne = entries.length <= count ? new int[entries.length] : null;
        for (int i = 0; i < count; i++) {
            if (source.isNull(from + i)) {
                continue;
            }
            int entry = sourceCodes[from + i];
            if (codePlusOne == null) {
                codes[size + i] = encode(entries[entry]);
            } else {
                if (codePlusOne[entry] == 0) {
                    codePlusOne[entry] = encode(entries[entry]) + 1;
                }
                codes[size + i] = codePlusOne[entry] - 1;
            }
        }
    }

    private int encode(String value) {
        Integer known = codeByText.get(value);
        if (known != null) {
            return known;
        }
        codeByText.put(value, dictionary.size());
        dictionary.add(value);
        return dictionary.size() - 1;
    }

    private boolean[] nullFlags() {
        if (nulls == null) {
            nulls = new boolean[capacity];
        }
        return nulls;
    }

    private void ensureCapacity(int extraRows) {
        if (size + extraRows <= capacity) {
            return;
        }
        capacity = Math.max(size + extraRows, capacity * 2);
        if (type.text()) {
            codes = Arrays.copyOf(codes, capacity);
        } else if (type == ColumnType.FLOAT) {
            doubles = Arrays.copyOf(doubles, capacity);
        } else {
            longs = Arrays.copyOf(longs, capacity);
        }
        if (nulls != null) {
            nulls = Arrays.copyOf(nulls, capacity);
        }
    }
}
