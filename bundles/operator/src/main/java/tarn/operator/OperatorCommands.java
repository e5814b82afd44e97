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
import tarn.api.load.BatchForwarder;
import tarn.api.node.Launch;
import tarn.columns.time.Timestamps;
import tarn.kit.Options;
import tarn.kit.load.BufferThresholds;
import tarn.kit.schema.IdentifierRules;
import tarn.operator.prune.ArchivePruner;
import tarn.operator.write.DatabaseWriter;
import tarn.operator.write.DatabaseWriters;
import tarn.operator.write.LoaderServices;
import tarn.operator.write.OperatorOptions;
import tarn.operator.write.StreamingBuffers;

/** The commands that start and stop the operator and control its buffers and archive. */
record OperatorCommands(
        LoaderServices context,
        DatabaseWriters writers,
        ArchivePruner pruner,
        Launch launch,
        BatchForwarder forwarder) {
    List<Command> commands() {
        return List.of(
                new Command(
                        Help.writes(
                                "run operator",
                                "[where policy = [id] and create_table = [true|false] and limit_tables = [names]"
                                        + " and archive_json = [true|false] and compress_json = [true|false]]",
                                "Stores the rows that arrive at this node, now and after each restart.",
                                "run operator where archive_json = false"),
                        this::runOperator),
                new Command(
                        Help.writes("exit operator", "", "Stops storing rows. Queries go on.", "exit operator"),
                        this::exitOperator),
                new Command(
                        Help.writes(
                                "run streamer",
                                "",
                                "Checks that buffers are sealed on time, as they are whenever the operator is installed.",
                                "run streamer"),
                        this::runStreamer),
                new Command(BufferThresholds.HELP, this::setThreshold),
                new Command(BufferThresholds.FLUSH_HELP, this::flushBuffers),
                new Command(
                        Help.writes(
                                        "delete archive",
                                        "where days = [count]",
                                        "Deletes the archived files that are older than some days. The rows stay.",
                                        "delete archive where days = 30")
                                .acrossNetwork(),
                        this::deleteArchive));
    }

    private Reply runOperator(Invocation call) {
        Options options = Options.of(call, OperatorOptions.KEYS.toArray(String[]::new));
        OperatorOptions operatorOptions = OperatorOptions.parse(options);
        List<String> warnings = OperatorOptions.warnings(options, launch.masters());
        if (context.switchboard().provides(BatchForwarder.class) && forwarder.running()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "This node runs a publisher, which passes on the rows that an operator would store."
                            + " First run: exit publisher");
        }
        options.find("policy").ifPresent(context.topology()::adoptOperatorPolicy);
        context.runState().set(operatorOptions);
        return warnings.isEmpty() ? Reply.DONE : new Reply.Text(String.join("\r\n", warnings));
    }

    private Reply exitOperator(Invocation call) {
        Options.of(call);
        context.runState().set(context.runState().options().stopped());
        writers.all().forEach(writer -> writer.betweenCommits(StreamingBuffers::sealAll));
        return Reply.DONE;
    }

    private Reply runStreamer(Invocation call) {
        Options.of(call);
        writers.all().forEach(writers::sealDue);
        return Reply.DONE;
    }

    private Reply setThreshold(Invocation call) {
        context.thresholds().set(call);
        writers.all().forEach(writers::sealDue);
        return Reply.DONE;
    }

    private Reply flushBuffers(Invocation call) {
        Options options = Options.of(call, "dbms", "table");
        Optional<String> table = BufferThresholds.tableFilter(options);
        Optional<String> dbms = IdentifierRules.databaseFilter(options);
        dbms.ifPresent(context.databases()::tables);
        for (DatabaseWriter writer :
                dbms.map(name -> List.of(writers.writerFor(name))).orElse(List.copyOf(writers.all()))) {
            writer.betweenCommits(buffers -> table.ifPresentOrElse(buffers::seal, buffers::sealAll));
        }
        return Reply.DONE;
    }

    private Reply deleteArchive(Invocation call) throws IOException {
        Options options = Options.of(call, "days");
        options.require("days");
        long days = options.number("days", 0, 36_500).orElseThrow();
        context.archiver().flushShared();
        pruner.deleteUpTo(Timestamps.now() - days * Timestamps.DAY);
        return Reply.DONE;
    }
}
