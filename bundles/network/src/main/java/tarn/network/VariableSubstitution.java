package tarn.network;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.command.Caller;
import tarn.api.node.Variables;
import tarn.kit.Options;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.security.CallerVariables;
import tarn.kit.security.SecretGuard;

/** Prepares a line for another node: {@code !key} takes its value here, and {@code !!key} is left for that node. */
final class VariableSubstitution {
    /** Quoted text, which stays as it is, or a reference and the rest of its word, as in {@code !prep_dir/a.json}. */
    private static final Pattern QUOTED_OR_REFERENCE = Pattern.compile(
            "(?<![^\\s=(\\[{,:<>])(?:\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'"
                    + "|!(!?)([\\p{L}_][\\p{L}\\p{N}_]*+)[^\\s,)\\]}]*+)",
            Pattern.DOTALL);

    /** What precedes the value of an option: {@code where} or {@code and}, and the option's key. */
    private static final Pattern OPTION_KEY = Pattern.compile("(?i)\\s(?:where|and)\\s++(\\w++)\\s*+=\\s*+$");

    private static final Pattern ASSIGNMENT = Pattern.compile("(?i)(?:set\\s++)?[^\\s=]++\\s*+=");

    private VariableSubstitution() {}

    /** Each value is quoted, so it stays one word whatever it contains. */
    static String substitute(String line, Variables variables, Caller caller) {
        Variables visible = new CallerVariables(variables, caller);
        return QUOTED_OR_REFERENCE.matcher(line).replaceAll(part -> {
            if (part.group(2) == null) {
                return Matcher.quoteReplacement(part.group());
            }
            if (!part.group(1).isEmpty()) {
                return Matcher.quoteReplacement(part.group().substring(1));
            }
            Matcher option = OPTION_KEY.matcher(line).region(0, part.start());
            // Only commands that configure a node take a password, and those need an admin.
            boolean secretExpected = SecretGuard.isSecret(part.group(2))
                    && caller.managesNetwork()
                    && !ASSIGNMENT.matcher(line).lookingAt()
                    && option.find();
            String value = secretExpected
                    ? Options.parse(option.group(1) + " = " + part.group(), visible)
                            .require(option.group(1).toLowerCase(Locale.ROOT))
                    : CommandTokenizer.value(part.group(), visible);
            return Matcher.quoteReplacement(CommandTokenizer.quote(value));
        });
    }
}
