package tarn.launcher.client;

import java.io.IOException;
import java.util.List;
import tarn.launcher.config.CommandLineFlags;
import tarn.launcher.config.LaunchProperties;
import tarn.launcher.config.Subcommand;

/** Attaches a console to a running node. */
public final class ShellCommand implements Subcommand {
    @Override
    public String name() {
        return "shell";
    }

    @Override
    public String usage() {
        return """
                tarn shell %s
                    Attaches a console to a running node. Without a terminal, runs the commands on standard input.
                """.formatted(NodeClient.FLAG_USAGE);
    }

    @Override
    public int run(List<String> arguments) throws IOException {
        NodeClient node = NodeClient.fromFlags(
                CommandLineFlags.parse(arguments, NodeClient.FLAGS).withoutOperands());
        if (LaunchProperties.isOnTerminal()) {
            int status = node.exec("get version", System.out, System.err);
            if (status != 0) {
                return status;
            }
            System.out.println(
                    "Attached to " + node.url() + ". 'help' lists the commands, and 'exit' leaves the node running.");
        }
        return node.attach();
    }
}
