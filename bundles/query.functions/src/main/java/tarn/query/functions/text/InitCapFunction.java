package tarn.query.functions.text;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code initcap}. */
public final class InitCapFunction extends DeclaredFunction implements ScalarFunction {

    public InitCapFunction() {
        super(
                new FunctionHelp(
                        "Text",
                        "Each word with its first letter in upper case and the rest in lower case.",
                        "initcap('FEED pump')",
                        "Feed Pump"),
                Signature.of("initcap", ColumnType.TEXT, TEXT.named("text")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            int[] characters = row.text(0).codePoints().toArray();
            for (int i = 0; i < characters.length; i++) {
                boolean inWord = i > 0 && Character.isLetterOrDigit(characters[i - 1]);
                characters[i] = inWord ? Character.toLowerCase(characters[i]) : Character.toUpperCase(characters[i]);
            }
            return new String(characters, 0, characters.length);
        });
    }
}
