package tarn.launcher;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Runs a node in the foreground until it is stopped. */
final class RunCommand implements Subcommand {
    private static final List<String> FLAGS = List.of(
            "--role",
            "--home",
            "--name",
            "--port",
            "--rest-port",
            "--bind",
            "--master",
            "--cluster",
            "--network-key",
            "--script");

    @Override
    public String name() {
        return "run";
    }

    @Override
    public String usage() {
        return """
                tarn run [--role standalone|master|operator|query|publisher] [--home DIR] [--name NAME]
                         [--port PEER_PORT] [--rest-port PORT] [--bind ADDRESS] [--master IP:PORT[,...]]
                         [--cluster NAME] [--network-key FILE] [--script FILE]
                    Runs a node in the foreground, with a console if this is a terminal.
                """;
    }

    @Override
    public int run(List<String> arguments) throws IOException, InterruptedException {
        return runNode(Flags.parse(arguments, FLAGS).withoutOperands());
    }

    /** Returns the exit status once the node has stopped. */
    static int runNode(Map<String, String> flags) throws IOException, InterruptedException {
        Installation installation = Installation.current();
        LaunchProperties properties = LaunchProperties.gather(flags, installation);
        try (NodeHome home = NodeHome.lock(properties.home())) {
            Logging.start(home.logs(), properties);
            return new NodeFramework(installation, home, properties).run();
        }
    }
}
