package tarn.network;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.command.Caller;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Variables;
import tarn.kit.Passwords;
import tarn.kit.Words;

/** Readies a line for another node: {@code !key} takes its value here, and {@code !!key} is left for that node. */
final class References {
    /** Quoted text, which stays as it is, or a reference and the rest of its word, as in {@code !prep_dir/a.json}. */
    private static final Pattern PART = Pattern.compile(
            "(?<![^\\s=(\\[{,:<>])(?:\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'"
                    + "|!(!?)([\\p{L}_][\\p{L}\\p{N}_]*+)[^\\s,)\\]}]*+)",
            Pattern.DOTALL);

    private References() {}

    /** A value travels in quotes, so it stays one word of text whatever it holds. */
    static String forPeer(String line, Variables variables, Caller caller) {
        return PART.matcher(line).replaceAll(part -> {
            if (part.group(2) == null) {
                return Matcher.quoteReplacement(part.group());
            }
            if (!part.group(1).isEmpty()) {
                return Matcher.quoteReplacement(part.group().substring(1));
            }
            String value = Words.value(part.group(), variables);
            boolean secret =
                    Passwords.isSecret(part.group(2)) || !Passwords.mask(value).equals(value);
            if (secret && !caller.right().includes(Right.WRITER)) {
                throw new TarnException(
                        ErrorCode.FORBIDDEN,
                        "!" + part.group(2)
                                + " holds a secret, which a reader cannot send to another node. Call as a writer.");
            }
            return Matcher.quoteReplacement(Words.quote(value));
        });
    }
}
