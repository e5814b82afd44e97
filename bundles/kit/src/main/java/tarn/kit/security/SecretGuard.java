package tarn.kit.security;

import java.util.regex.Pattern;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Keeps passwords out of replies, logs and the console's history. */
public final class SecretGuard {
    public static final String MASK = "****";

    private static final String SECRET_WORD = "(?:password|passwd|passphrase|pwd|secret|token|private_key)";
    private static final Pattern SECRET_NAME = Pattern.compile(SECRET_WORD, Pattern.CASE_INSENSITIVE);
    private static final String KEY = SECRET_WORD + "\\w{0,40}+(?:\\s*+=|\"\\s*+:)\\s*+";
    private static final String NOT_A_VARIABLE = "(?!!\\w++(?:[\\s)>]|$))";
    private static final String QUOTED = "\"(?:[^\"\\\\]++|\\\\.)*+\"?|'(?:[^'\\\\]++|\\\\.)*+'?";
    /** As in a command's options, a value without quotes runs to the next {@code and}. */
    private static final String BARE = "\\S++(?: ++(?!and\\s)\\S++)*+";

    private static final Pattern SECRET_OPTION = Pattern.compile(
            "(" + KEY + ")" + NOT_A_VARIABLE + "(?:" + QUOTED + "|" + BARE + ")", Pattern.CASE_INSENSITIVE);

    private SecretGuard() {}

    /** Whether an option or a dictionary entry of this name holds a secret. */
    public static boolean isSecret(String name) {
        return SECRET_NAME.matcher(name).find();
    }

    /** Whether a command's option of this name expects a secret. A name with a dot is a column's. */
    public static boolean isSecretOption(String key) {
        return key.indexOf('.') < 0 && isSecret(key);
    }

    /** Refuses a dictionary entry that is a secret. */
    public static void refuseSecret(String name) {
        if (isSecret(name)) {
            throw new TarnException(
                    ErrorCode.FORBIDDEN,
                    "!%s is a secret, so it can stand only as the whole value of an option (password = !%1$s). If it is no secret, give it another name."
                            .formatted(name));
        }
    }

    /** Hides the value of each {@code password = …} and the like. A {@code !name} reveals nothing, so it stays. */
    public static String mask(String text) {
        return SECRET_OPTION.matcher(text).replaceAll("$1" + MASK);
    }
}
