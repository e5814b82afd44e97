package tarn.operator;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.Forwarder;
import tarn.api.node.Launch;
import tarn.columns.time.Timestamps;
import tarn.kit.Names;
import tarn.kit.Options;
import tarn.kit.Thresholds;

/** Starts and stops the operator, and sets up its buffers and archive. */
record OperatorCommands(Services services, Writers writers, Launch launch, Forwarder forwarder) {
    List<Command> commands() {
        return List.of(
                new Command(
                        Help.writes(
                                "run operator",
                                "[where policy = [id] and create_table = [true|false] and limit_tables = [names]"
                                        + " and archive_json = [true|false] and compress_json = [true|false]]",
                                "Stores the rows that arrive at this node, now and after each restart.",
                                "run operator where archive_json = false"),
                        this::run),
                new Command(
                        Help.writes("exit operator", "", "Stops storing rows. Queries go on.", "exit operator"),
                        this::exit),
                new Command(
                        Help.writes(
                                "run streamer",
                                "",
                                "Checks that buffers are sealed on time, as they are whenever the operator is installed.",
                                "run streamer"),
                        this::runStreamer),
                new Command(Thresholds.HELP, this::setThreshold),
                new Command(Thresholds.FLUSH_HELP, this::flush),
                new Command(
                        Help.writes(
                                        "delete archive",
                                        "where days = [count]",
                                        "Deletes the archived files that are older than some days. The rows stay.",
                                        "delete archive where days = 30")
                                .acrossNetwork(),
                        this::deleteArchive));
    }

    private Reply run(Invocation call) {
        Options given = Options.of(call, RunOptions.KEYS.toArray(String[]::new));
        RunOptions options = RunOptions.read(given);
        List<String> remarks = RunOptions.remarks(given, launch.masters());
        if (services.switchboard().provides(Forwarder.class) && forwarder.running()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "This node runs a publisher, which passes on the rows that an operator would store."
                            + " First run: exit publisher");
        }
        given.find("policy").ifPresent(services.topology()::adopt);
        services.run().set(options);
        return remarks.isEmpty() ? Reply.DONE : new Reply.Text(String.join("\r\n", remarks));
    }

    private Reply exit(Invocation call) {
        Options.of(call);
        services.run().set(services.run().options().stopped());
        writers.all().forEach(writer -> writer.betweenCommits(Buffers::sealAll));
        return Reply.DONE;
    }

    private Reply runStreamer(Invocation call) {
        Options.of(call);
        writers.all().forEach(writers::sealDue);
        return Reply.DONE;
    }

    private Reply setThreshold(Invocation call) {
        services.thresholds().set(call);
        writers.all().forEach(writers::sealDue);
        return Reply.DONE;
    }

    private Reply flush(Invocation call) {
        Options given = Options.of(call, "dbms", "table");
        Optional<String> table = Thresholds.table(given);
        Optional<String> dbms = Names.someDatabase(given);
        dbms.ifPresent(services.databases()::tables);
        for (DatabaseWriter writer : dbms.map(name -> List.of(writers.of(name))).orElse(List.copyOf(writers.all()))) {
            writer.betweenCommits(buffers -> table.ifPresentOrElse(buffers::seal, buffers::sealAll));
        }
        return Reply.DONE;
    }

    private Reply deleteArchive(Invocation call) throws IOException {
        Options given = Options.of(call, "days");
        given.require("days");
        long days = given.number("days", 0, 36_500).orElseThrow();
        services.archive().deleteUpTo(Timestamps.now() - days * Timestamps.DAY);
        return Reply.DONE;
    }
}
