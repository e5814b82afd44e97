package tarn.kit;

import java.util.regex.Pattern;

/** Keeps passwords out of replies, logs and the console's history. */
public final class Passwords {
    public static final String MASK = "****";

    private static final String WORD = "(?:password|passwd|passphrase|pwd|secret|token|private_key)";
    private static final Pattern NAME = Pattern.compile(WORD, Pattern.CASE_INSENSITIVE);
    private static final Pattern OPTION = Pattern.compile(
            "(" + WORD + "\\w{0,40}+(?:\\s*+=|\"\\s*+:)\\s*+)(?!!\\w++(?:[\\s)>]|$))(?:\"[^\"]*+\"?|'[^']*+'?|\\S++)",
            Pattern.CASE_INSENSITIVE);

    private Passwords() {}

    /** Whether an option or a dictionary entry of this name holds a secret. */
    public static boolean isSecret(String name) {
        return NAME.matcher(name).find();
    }

    /** Hides the value of each {@code password = …} and the like. A {@code !name} gives nothing away, and stays. */
    public static String mask(String text) {
        return OPTION.matcher(text).replaceAll("$1" + MASK);
    }
}
