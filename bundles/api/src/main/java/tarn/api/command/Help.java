package tarn.api.command;

/**
 * How a command is written and who may run it.
 *
 * @param phrase the lower-case words that select it, such as {@code file test}
 * @param changes whether it changes something, and so is refused on GET
 * @param confinable whether it uses only the {@linkplain Caller#sees caller's databases}, so a confined user may run it
 * @param networkWide whether it changes data, files or the ledger rather than the node, so that a writer may run it on
 *     other nodes too
 */
public record Help(
        String phrase,
        String usage,
        String summary,
        String example,
        Right right,
        boolean changes,
        boolean confinable,
        boolean networkWide) {
    public static Help reads(String phrase, String arguments, String summary, String example) {
        return new Help(
                phrase, (phrase + " " + arguments).strip(), summary, example, Right.READER, false, false, false);
    }

    public static Help writes(String phrase, String arguments, String summary, String example) {
        return new Help(phrase, (phrase + " " + arguments).strip(), summary, example, Right.WRITER, true, false, false);
    }

    public Help needing(Right needed) {
        return new Help(phrase, usage, summary, example, needed, changes, confinable, networkWide);
    }

    /** Declares that the command neither touches nor names a database that its caller does not see. */
    public Help confining() {
        return new Help(phrase, usage, summary, example, right, changes, true, networkWide);
    }

    /** Declares that the command neither stops nor reconfigures the node that runs it. */
    public Help acrossNetwork() {
        return new Help(phrase, usage, summary, example, right, changes, confinable, true);
    }
}
