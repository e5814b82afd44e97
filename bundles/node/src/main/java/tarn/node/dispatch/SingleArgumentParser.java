package tarn.node.dispatch;

import java.util.List;
import tarn.api.command.Invocation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.command.CommandTokenizer;

/** Reads the argument of a command that takes exactly one. */
public final class SingleArgumentParser {
    private SingleArgumentParser() {}

    /**
     * Returns the argument with its variables expanded. The example is shown if there is not exactly one.
     *
     * @param example a valid command, for the error message
     */
    public static String parse(Invocation call, String example) {
        List<String> values = CommandTokenizer.values(call.arguments(), call.variables());
        if (values.size() != 1 || values.get(0).isBlank()) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX, "Give one value, in quotes if it has spaces, as in: " + example);
        }
        return values.get(0);
    }
}
