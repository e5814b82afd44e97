package tarn.query.functions.encoding;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.TarnException;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code md5}. */
public final class Md5Function extends DeclaredFunction implements ScalarFunction {

    public Md5Function() {
        super(
                new FunctionHelp(
                        "Text",
                        "The MD5 hash of the text's UTF-8 bytes, in hexadecimal.",
                        "md5('abc')",
                        "900150983cd24fb0d6963f7d28e17f72"),
                Signature.of("md5", ColumnType.TEXT, TEXT.named("text")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        MessageDigest md5;
        try {
            md5 = MessageDigest.getInstance("MD5");
        } catch (NoSuchAlgorithmException absent) {
            throw TarnException.of("compute md5()", absent);
        }
        return RowKernels.map(
                ColumnType.TEXT,
                arguments,
                rows,
                row -> HexFormat.of().formatHex(md5.digest(row.text(0).getBytes(StandardCharsets.UTF_8))));
    }
}
