package tarn.launcher.client;

import java.io.IOException;
import java.util.List;
import tarn.launcher.config.CommandLineFlags;
import tarn.launcher.config.LaunchException;
import tarn.launcher.config.Subcommand;

/** Runs one command on a running node. */
public final class ExecCommand implements Subcommand {
    @Override
    public String name() {
        return "exec";
    }

    @Override
    public String usage() {
        return """
                tarn exec %s "COMMAND"
                    Runs one command on a running node. Exits with 0 on success, 1 if the command failed, 2 on misuse,
                    3 if no node answers, and 4 if the failure will pass, as while the node starts.
                """.formatted(NodeClient.FLAG_USAGE);
    }

    @Override
    public int run(List<String> arguments) throws IOException {
        CommandLineFlags flags = CommandLineFlags.parse(arguments, NodeClient.FLAGS);
        if (flags.operands().isEmpty()) {
            throw LaunchException.misuse("Name the command, as in: tarn exec \"get status\"");
        }
        return NodeClient.fromFlags(flags.properties())
                .exec(String.join(" ", flags.operands()), System.out, System.err);
    }
}
