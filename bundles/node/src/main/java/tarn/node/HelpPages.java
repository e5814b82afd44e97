package tarn.node;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tarn.api.command.Help;
import tarn.api.command.Reply;
import tarn.api.command.Right;
import tarn.node.dispatch.UnknownCommands;

/** Renders the reply to {@code help}: an overview of all commands, or a page for each that matches. */
final class HelpPages {
    /** Syntax that the dispatcher handles itself, and so no bundle registers help for. */
    private static final List<Help> BUILT_IN_FORMS = List.of(
            Help.reads(
                            "run client",
                            "([ip:port, ...] | [blockchain get ...] [, subset = true] [, timeout = seconds]) [command]",
                            "Runs a command on other nodes. With empty parentheses, sql finds the nodes that hold the table.",
                            "run client (127.0.0.1:32148) get status")
                    .confining(),
            new Help(
                    "name = value",
                    "[name] = [value | command]",
                    "Saves a value, or a command's reply, in the dictionary. An empty value removes the entry.",
                    "site = boiler-room",
                    Right.WRITER,
                    true,
                    false,
                    false),
            new Help(
                    "!name",
                    "![name]",
                    "Shows an entry of the dictionary.",
                    "!watch_dir",
                    Right.READER,
                    false,
                    true,
                    false));

    private HelpPages() {}

    static Reply render(String words, List<Help> installed, boolean json) {
        List<Help> all = Stream.concat(installed.stream(), BUILT_IN_FORMS.stream())
                .sorted(Comparator.comparing(Help::phrase))
                .toList();
        List<Help> matching = all.stream()
                .filter(help -> words.isEmpty() || (help.phrase() + " ").startsWith(words + " "))
                .toList();
        if (matching.isEmpty()) {
            matching = all.stream()
                    .filter(help -> help.phrase().contains(words) || words.startsWith(help.phrase() + " "))
                    .toList();
        }
        if (matching.isEmpty()) {
            throw UnknownCommands.explain(words, installed);
        }
        if (json) {
            return new Reply.Json(matching);
        }
        return new Reply.Text(
                words.isEmpty()
                        ? overview(matching)
                        : matching.stream().map(HelpPages::page).collect(Collectors.joining("\n\n")));
    }

    private static String overview(List<Help> all) {
        int width = all.stream().mapToInt(help -> help.phrase().length()).max().orElse(0) + 2;
        return all.stream()
                        .map(help ->
                                help.phrase() + " ".repeat(width - help.phrase().length()) + help.summary())
                        .collect(Collectors.joining("\n"))
                + "\n\nFor a command's usage and an example, run: help [command]";
    }

    private static String page(Help help) {
        return "Usage:   %s\n         %s\nExample: %s\nNeeds:   %s right%s"
                .formatted(
                        help.usage(),
                        help.summary(),
                        help.example(),
                        help.right() == Right.ANY
                                ? "any"
                                : "the " + help.right().word(),
                        help.changes() ? ", and POST over REST" : "");
    }
}
