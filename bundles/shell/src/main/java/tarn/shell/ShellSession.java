package tarn.shell;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tarn.api.command.Cancellation;

/** A console's connection to a node, either in this process or over REST. */
interface ShellSession {
    /** Runs a node's command and prints its reply. */
    void run(String line, OutputStream out, Cancellation cancellation) throws IOException;

    void runGogo(String line, OutputStream out, Cancellation cancellation) throws IOException;

    /** The phrases of the node's commands. */
    List<String> phrases();

    /** Gogo's commands as {@code scope:name}; none if the user may not run them. */
    Set<String> gogoCommands();

    Map<String, String> dictionary();

    /** Sends a line to Gogo if its first word is a Gogo command and not a node command, and otherwise to the node. */
    default void route(String line, OutputStream out, Cancellation cancellation) throws IOException {
        String[] words = line.split("[\\s|]+", 3);
        boolean assignment = words.length > 1 && words[1].startsWith("=");
        if (!assignment
                && phrases().stream().noneMatch(phrase -> (phrase + " ").startsWith(words[0] + " "))
                && gogoCommands().stream().anyMatch(name -> name.equals(words[0]) || name.endsWith(":" + words[0]))) {
            runGogo(line, out, cancellation);
        } else {
            run(line, out, cancellation);
        }
    }
}
