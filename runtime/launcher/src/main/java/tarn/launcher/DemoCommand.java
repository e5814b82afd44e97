package tarn.launcher;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Runs a standalone node that loads sample readings, in a home of its own. */
final class DemoCommand implements Subcommand {
    private static final List<String> FLAGS = List.of("--home", "--port", "--rest-port");

    @Override
    public String name() {
        return "demo";
    }

    @Override
    public String usage() {
        return """
                tarn demo [--home DIR] [--port PEER_PORT] [--rest-port PORT]
                    Runs a node with sample readings, shows a first query and says what to try next.
                """;
    }

    @Override
    public int run(List<String> arguments) throws IOException, InterruptedException {
        Map<String, String> flags = Flags.parse(arguments, FLAGS).withoutOperands();
        flags.putIfAbsent(
                LaunchProperties.HOME,
                Installation.current().defaultHome("demo").toString());
        flags.put(LaunchProperties.ROLE, "standalone");
        flags.put("tarn.demo", "standalone");
        return RunCommand.runNode(flags);
    }
}
