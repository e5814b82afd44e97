package tarn.columns.aggregate;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.TextNumbers;
import tarn.columns.vector.TextOrder;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** Computes MIN or MAX of text, in which any number beats any word, or a bound of text by code point. */
final class TextMinMaxAccumulator extends AggregateAccumulator {
    private final ColumnType type;
    private final int direction;
    private final boolean byCodePoint;
    private final TextNumbers parser = new TextNumbers();

    /** Null for a group without a value. */
    private String[] texts = {};

    /** The number that each group's text spells, or NaN. */
    private double[] numbers = {};

    TextMinMaxAccumulator(ColumnType type, boolean isMax, boolean byCodePoint, MemoryBudget.Reservation memory) {
        super(memory);
        this.type = type;
        this.byCodePoint = byCodePoint;
        direction = isMax ? 1 : -1;
    }

    @Override
    public void resize(int groups) {
        texts = memory.resize(texts, groups);
        numbers = memory.resize(numbers, groups);
    }

    @Override
    public void add(int[] groups, List<Vector> inputs, int from, int to) {
        Vector.Texts column = (Vector.Texts) inputs.get(0);
        // Texts such as ids tend to ascend. Starting at the wanted end means that later rows rarely replace the result.
        for (int i = from; i < to; i++) {
            int row = direction > 0 ? to - 1 - (i - from) : i;
            if (!column.isNull(row)) {
                offer(groups[row], column, row);
            }
        }
    }

    /** For a long run with few distinct texts, compares each text only once. */
    @Override
    public void addRun(int group, List<Vector> inputs, int from, int to, int[] scratch) {
        Vector.Texts column = (Vector.Texts) inputs.get(0);
        if (column.dictionary().length > to - from) {
            super.addRun(group, inputs, from, to, scratch);
            return;
        }
        int[] codes = column.codes();
        boolean[] seenCodes = new boolean[column.dictionary().length];
        int unseenCodes = seenCodes.length;
        for (int row = from; row < to && unseenCodes > 0; row++) {
            if (!seenCodes[codes[row]] && !column.isNull(row)) {
                seenCodes[codes[row]] = true;
                unseenCodes--;
                offer(group, column, row);
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // Identity is only a fast path.
    private void offer(int group, Vector.Texts column, int row) {
        String text = VectorOps.text(column, row);
        if (text == texts[group]) {
            return;
        }
        double number = byCodePoint ? Double.NaN : parser.nearest(column, row);
        if (texts[group] == null || replacesCurrent(text, number, group)) {
            storeText(texts, group, text);
            numbers[group] = number;
        }
    }

    private boolean replacesCurrent(String text, double number, int group) {
        if (Double.isNaN(number) != Double.isNaN(numbers[group])) {
            return !Double.isNaN(number);
        }
        boolean numberIsWorse = direction * number < direction * numbers[group];
        return !numberIsWorse && direction * TextOrder.compare(text, number, texts[group], numbers[group]) > 0;
    }

    @Override
    public List<Vector> state(int from, int to) {
        return List.of(result(from, to));
    }

    @Override
    public Vector result(int from, int to) {
        VectorBuilder values = new VectorBuilder(type, to - from);
        for (int group = from; group < to; group++) {
            values.add(texts[group]);
        }
        return values.build();
    }
}
