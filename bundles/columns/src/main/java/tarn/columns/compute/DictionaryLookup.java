package tarn.columns.compute;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;

/** A condition on one text column. It is computed once for each entry of the dictionary, and rows look their code up. */
final class DictionaryLookup implements Filter.Step {
    private final Expr.Ref column;
    private final Expr condition;
    private final boolean wanted;
    private final Filter.Step rowByRow;

    private String @Nullable [] knownDictionary;

    /** One or zero for each entry, and last for null. */
    private long[] passes = {};

    DictionaryLookup(Expr.Ref column, Expr condition, boolean wanted, Filter.Step rowByRow) {
        this.column = column;
        this.condition = condition;
        this.wanted = wanted;
        this.rowByRow = rowByRow;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Blocks that share a dictionary share the array.
    public void narrow(Block block, Selection selection) {
        Vector.Texts texts = (Vector.Texts) Evaluator.evaluate(column, block);
        String[] dictionary = texts.dictionary();
        if (dictionary != knownDictionary) {
            if (dictionary.length >= selection.count()) {
                rowByRow.narrow(block, selection);
                return;
            }
            passes = test(dictionary);
            knownDictionary = dictionary;
        }
        boolean[] nulls = texts.nulls();
        if (nulls != null) {
            selection.keep(probe(texts.codes(), nulls, passes, selection.rows(), selection.count()));
        } else if (selection.whole()) {
            selection.keep(scan(texts.codes(), passes, selection.room(), selection.count()));
        } else {
            selection.keep(probe(texts.codes(), passes, selection.rows(), selection.count()));
        }
    }

    private long[] test(String[] dictionary) {
        int rows = dictionary.length + 1;
        int[] codes = new int[rows];
        Arrays.setAll(codes, code -> code < dictionary.length ? code : 0);
        boolean[] nulls = new boolean[rows];
        nulls[dictionary.length] = true;
        Vector entries = new Vector.Texts(column.type(), codes, dictionary, nulls);
        Vector truth = Evaluator.evaluate(condition, new Block(rows, List.of(column.name()), List.of(entries)));
        truth = Vectors.convert(truth, rows, ColumnType.BOOL);
        return Arrays.copyOf(Vectors.longs(wanted ? truth : Logic.not(truth, rows)), rows);
    }

    private static int scan(int[] codes, long[] passes, int[] rows, int count) {
        int kept = 0;
        for (int row = 0; row < count; row++) {
            rows[kept] = row;
            kept += (int) passes[codes[row]];
        }
        return kept;
    }

    private static int probe(int[] codes, long[] passes, int[] rows, int count) {
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            rows[kept] = row;
            kept += (int) passes[codes[row]];
        }
        return kept;
    }

    private static int probe(int[] codes, boolean[] nulls, long[] passes, int[] rows, int count) {
        int nullCode = passes.length - 1;
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            rows[kept] = row;
            kept += (int) passes[codes[row] + (nulls[row] ? 1 : 0) * nullCode];
        }
        return kept;
    }
}
