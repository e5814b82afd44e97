package tarn.columns.filter;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.expression.ThreeValuedLogic;
import tarn.columns.vector.RowSelection;
import tarn.columns.vector.VectorOps;

/**
 * Filters by a condition on one text column. The condition is evaluated once per dictionary entry, and each row looks
 * up the result by its code.
 */
final class DictionaryFilterStep implements RowFilter.FilterStep {
    private final Expr.Ref column;
    private final Expr condition;
    private final boolean wanted;
    private final RowFilter.FilterStep rowByRow;

    private String @Nullable [] cachedDictionary;

    /** For each dictionary entry, 1 if it passes and otherwise 0. The last element is the result for null. */
    private long[] passes = {};

    DictionaryFilterStep(Expr.Ref column, Expr condition, boolean wanted, RowFilter.FilterStep rowByRow) {
        this.column = column;
        this.condition = condition;
        this.wanted = wanted;
        this.rowByRow = rowByRow;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Blocks that share a dictionary share the array.
    public void narrow(Block block, RowSelection selection) {
        Vector.Texts texts = (Vector.Texts) ExpressionEvaluator.evaluate(column, block);
        String[] dictionary = texts.dictionary();
        if (dictionary != cachedDictionary) {
            if (dictionary.length >= selection.count() || !evaluateEntries(dictionary)) {
                rowByRow.narrow(block, selection);
                return;
            }
            cachedDictionary = dictionary;
        }
        boolean[] nulls = texts.nulls();
        if (nulls != null) {
            selection.keepCompacted(filterListed(texts.codes(), nulls, passes, selection.rows(), selection.count()));
        } else if (selection.isPrefix()) {
            selection.keepCompacted(filterPrefix(texts.codes(), passes, selection.rowBuffer(), selection.count()));
        } else {
            selection.keepCompacted(filterListed(texts.codes(), passes, selection.rows(), selection.count()));
        }
    }

    /** Returns false if an entry causes an error, as in a cast. That counts only if a selected row holds the entry. */
    private boolean evaluateEntries(String[] dictionary) {
        try {
            passes = resultsFor(dictionary);
            return true;
        } catch (TarnException failure) {
            return false;
        }
    }

    private long[] resultsFor(String[] dictionary) {
        int rows = dictionary.length + 1;
        int[] codes = new int[rows];
        Arrays.setAll(codes, code -> code < dictionary.length ? code : 0);
        boolean[] nulls = new boolean[rows];
        nulls[dictionary.length] = true;
        Vector entries = new Vector.Texts(column.type(), codes, dictionary, nulls);
        Vector truth =
                ExpressionEvaluator.evaluate(condition, new Block(rows, List.of(column.name()), List.of(entries)));
        truth = VectorOps.convert(truth, rows, ColumnType.BOOL);
        return Arrays.copyOf(VectorOps.longs(wanted ? truth : ThreeValuedLogic.not(truth, rows)), rows);
    }

    private static int filterPrefix(int[] codes, long[] passes, int[] rows, int count) {
        int kept = 0;
        for (int row = 0; row < count; row++) {
            rows[kept] = row;
            kept += (int) passes[codes[row]];
        }
        return kept;
    }

    private static int filterListed(int[] codes, long[] passes, int[] rows, int count) {
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            rows[kept] = row;
            kept += (int) passes[codes[row]];
        }
        return kept;
    }

    private static int filterListed(int[] codes, boolean[] nulls, long[] passes, int[] rows, int count) {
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
