package tarn.api.command;

/**
 * How a command is written and who may run it.
 *
 * @param phrase the lower-case words that select it, such as {@code file test}
 * @param changes whether it changes something, and so is refused on GET
 */
public record Help(String phrase, String usage, String summary, String example, Right right, boolean changes) {
    public static Help reads(String phrase, String arguments, String summary, String example) {
        return new Help(phrase, (phrase + " " + arguments).strip(), summary, example, Right.READER, false);
    }

    public static Help writes(String phrase, String arguments, String summary, String example) {
        return new Help(phrase, (phrase + " " + arguments).strip(), summary, example, Right.WRITER, true);
    }

    public Help needing(Right needed) {
        return new Help(phrase, usage, summary, example, needed, changes);
    }
}
