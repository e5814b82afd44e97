package tarn.node;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Command;
import tarn.api.command.CommandDispatcher;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Variables;
import tarn.kit.Options;
import tarn.node.dictionary.NodeDictionary;
import tarn.node.dispatch.LocalDispatcher;
import tarn.node.dispatch.SingleArgumentParser;
import tarn.node.home.NodeHome;
import tarn.node.log.TableCellFormat;

/** The commands that show help and the dictionary, and set the node's name and home. */
@Component(immediate = true, service = Commands.class)
public final class SetupCommands implements Commands {
    /** A column is as wide as its widest cell, so a long value such as a policy is truncated. */
    private static final int MAX_VALUE_WIDTH = 200;

    private final CommandDispatcher dispatcher;
    private final NodeDictionary dictionary;
    private final NodeHome home;
    private final List<Command> commands = List.of(
            new Command(
                    Help.reads(
                                    "help",
                                    "[words] [where format = json]",
                                    "Lists the commands, or shows the usage and an example of those that begin with the words.",
                                    "help file copy")
                            .confining(),
                    this::help),
            new Command(
                    Help.reads(
                                    "get dictionary",
                                    "[part of a key] [where format = json]",
                                    "Lists the entries that !name reads. Passwords are hidden.",
                                    "get dictionary _dir")
                            .confining(),
                    this::listDictionary),
            new Command(
                    Help.writes(
                            "set node name",
                            "[name]",
                            "Sets !node_name, which the prompt and replies show.",
                            "set node name boiler-room"),
                    this::setNodeName),
            new Command(
                    Help.writes(
                            "set anylog home",
                            "[directory]",
                            "Chooses where 'create work directories' builds its tree.",
                            "set anylog home /app"),
                    this::setHome),
            new Command(
                    Help.writes(
                            "create work directories",
                            "",
                            "Builds the AnyLog-Network tree in the chosen home, and points the *_dir entries at it.",
                            "create work directories"),
                    this::createDirectories));

    @Activate
    public SetupCommands(
            @Reference LocalDispatcher dispatcher, @Reference NodeDictionary dictionary, @Reference NodeHome home) {
        this.dispatcher = dispatcher;
        this.dictionary = dictionary;
        this.home = home;
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    private Reply help(Invocation call) {
        SearchArguments search = SearchArguments.of(call);
        return HelpPages.render(search.words(), dispatcher.help(), search.json());
    }

    private Reply listDictionary(Invocation call) {
        SearchArguments search = SearchArguments.of(call);
        Map<String, String> entries = new TreeMap<>(call.variables().all());
        entries.keySet().removeIf(name -> !name.toLowerCase(Locale.ROOT).contains(search.words()));
        if (search.json()) {
            return new Reply.Json(entries);
        }
        List<List<String>> rows = new ArrayList<>();
        entries.forEach((name, value) ->
                rows.add(List.of(name, TableCellFormat.truncate(value.replaceAll("\\s+", " "), MAX_VALUE_WIDTH))));
        return new Reply.Table(List.of("Key", "Value"), rows);
    }

    private Reply setNodeName(Invocation call) {
        String name = SingleArgumentParser.parse(call, "set node name boiler-room");
        if (name.chars().anyMatch(Character::isISOControl)) {
            throw new TarnException(ErrorCode.BAD_OPTION, "A node's name cannot hold control characters.");
        }
        dictionary.set(Variables.NODE_NAME, name);
        return Reply.DONE;
    }

    private Reply setHome(Invocation call) throws IOException {
        home.setNextHome(SingleArgumentParser.parse(call, "set anylog home /app"));
        return Reply.DONE;
    }

    private Reply createDirectories(Invocation call) throws IOException {
        Options.of(call);
        home.createWorkDirectories();
        return Reply.DONE;
    }

    /** The arguments of a search: any words, optionally followed by {@code where format = json}. */
    private record SearchArguments(String words, boolean json) {
        private static final Pattern OPTIONS = Pattern.compile("(?i)(?<!\\S)(where(?!\\S)|format\\s*=)");

        static SearchArguments of(Invocation call) {
            Matcher options = OPTIONS.matcher(call.arguments());
            int end = options.find() ? options.start() : call.arguments().length();
            return new SearchArguments(
                    call.arguments()
                            .substring(0, end)
                            .strip()
                            .replaceAll("\\s+", " ")
                            .toLowerCase(Locale.ROOT),
                    Options.parse(call.arguments().substring(end), call.variables())
                            .allowing("format")
                            .json());
        }
    }
}
