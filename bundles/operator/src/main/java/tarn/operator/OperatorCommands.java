package tarn.operator;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
                new Command(
                        Help.writes(
                                "set buffer threshold",
                                "where [dbms = [name] and table = [name] and] time = [time] and volume = [size]"
                                        + " and write_immediate = [true|false]",
                                "Sets when streamed rows are sealed into a batch, and whether queries see them before.",
                                "set buffer threshold where dbms = plant and time = 10 seconds and volume = 1MB"),
                        this::setThreshold),
                new Command(
                        Help.writes(
                                "flush buffers",
                                "[where dbms = [name] [and table = [name]]]",
                                "Seals streaming buffers now.",
                                "flush buffers"),
                        this::flush),
                new Command(
                        Help.writes(
                                "delete archive",
                                "where days = [count]",
                                "Deletes the archived files that are older than some days. The rows stay.",
                                "delete archive where days = 30"),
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
        writers.all().forEach(writer -> writer.betweenCommits(buffers -> buffers.sealAll(true)));
        return Reply.DONE;
    }

    private Reply runStreamer(Invocation call) {
        Options.of(call);
        writers.all().forEach(writers::sealDue);
        return Reply.DONE;
    }

    private Reply setThreshold(Invocation call) {
        Options given = Options.of(call, "dbms", "table", "time", "volume", "write_immediate");
        Map<String, String> changes = new HashMap<>();
        given.duration("time")
                .map(Duration::toMillis)
                .ifPresent(millis -> changes.put(Thresholds.MICROS, Long.toString(millis * 1_000)));
        given.bytes("volume").ifPresent(bytes -> changes.put(Thresholds.BYTES, bytes.toString()));
        given.find("write_immediate")
                .ifPresent(
                        text -> changes.put(Thresholds.IMMEDIATE, String.valueOf(given.flag("write_immediate", true))));
        if (changes.isEmpty()) {
            throw new TarnException(ErrorCode.BAD_OPTION, "Give at least one of time, volume and write_immediate.");
        }
        Optional<String> table = table(given);
        services.thresholds()
                .set(Names.someDatabase(given).orElse(Thresholds.ANY), table.orElse(Thresholds.ANY), changes);
        writers.all().forEach(writers::sealDue);
        return Reply.DONE;
    }

    private Reply flush(Invocation call) {
        Options given = Options.of(call, "dbms", "table");
        Optional<String> table = table(given);
        Optional<String> dbms = Names.someDatabase(given);
        dbms.ifPresent(services.databases()::tables);
        for (DatabaseWriter writer : dbms.map(name -> List.of(writers.of(name))).orElse(List.copyOf(writers.all()))) {
            writer.betweenCommits(buffers -> table.ifPresentOrElse(buffers::seal, () -> buffers.sealAll(true)));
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

    private static Optional<String> table(Options given) {
        Optional<String> table = Names.someTable(given);
        if (table.isPresent() && Names.someDatabase(given).isEmpty()) {
            throw new TarnException(ErrorCode.BAD_OPTION, "A table needs its database. Add: dbms = …");
        }
        return table;
    }
}
