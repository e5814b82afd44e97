package tarn.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Cancellation;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Variables;
import tarn.kit.Options;
import tarn.kit.Words;

/** The commands on this node's own files. */
@Component(immediate = true, service = Commands.class)
public final class FileCommands implements Commands {
    static final Help COPY = Help.writes(
                    "file copy",
                    "[source] [target]",
                    "Copies a file, or those matching a *. After 'run client', the target is on the other node.",
                    "file copy !err_dir/data.json !prep_dir/data.json")
            .acrossNetwork();
    static final Help GET = Help.writes(
                    "file get",
                    "[source there] [target here]",
                    "Fetches a file, or those matching a *, from the node that 'run client' names.",
                    "run client (127.0.0.1:32048) file get !!blockchain_file !prep_dir/")
            .acrossNetwork();
    private static final Help MOVE = Help.writes(
                    "file move",
                    "[source] [target]",
                    "Moves or renames a file, or moves those matching a *.",
                    "file move !prep_dir/plant.pumps.json !watch_dir")
            .acrossNetwork();
    private static final Help COMPRESS = Help.writes(
                    "file compress",
                    "[source] [target]",
                    "Writes a gzip copy, by default under the source's name with .gz added.",
                    "file compress !prep_dir/*.json")
            .acrossNetwork();
    private static final Help DECOMPRESS = Help.writes(
                    "file decompress",
                    "[source] [target]",
                    "Unpacks a gzip file, by default under the source's name with .dat added.",
                    "file decompress !prep_dir/data.json.gz !prep_dir/data.json")
            .acrossNetwork();
    private static final Help DELETE = Help.writes(
                    "file delete",
                    "[path]",
                    "Deletes a file, or those matching a *.",
                    "file delete !prep_dir/data.json")
            .acrossNetwork();
    private static final Help TEST = Help.reads(
            "file test",
            "[path]",
            "Prints True if the file exists, and False if not.",
            "file test !prep_dir/data.json");
    private static final Help FILES = Help.reads(
            "get files", "[directory] [where format = json]", "Lists a directory's files.", "get files !err_dir");
    private static final Help DIRECTORIES = Help.reads(
            "get directories",
            "[directory] [where format = json]",
            "Lists a directory's subdirectories.",
            "get directories !archive_dir");

    private final Home home;
    private final long mostUnpacked;
    private final List<Command> commands = List.of(
            new Command(COPY, call -> write(call, COPY, "", Contents::copy)),
            new Command(MOVE, call -> write(call, MOVE, "", Contents::move)),
            new Command(COMPRESS, call -> write(call, COMPRESS, ".gz", Contents::compress)),
            new Command(DECOMPRESS, call -> write(call, DECOMPRESS, ".dat", this::decompress)),
            new Command(DELETE, this::delete),
            new Command(TEST, this::test),
            new Command(FILES, call -> list(call, FILES, "files", Files::isRegularFile)),
            new Command(DIRECTORIES, call -> list(call, DIRECTORIES, "directories", Files::isDirectory)),
            new Command(GET, call -> {
                throw new TarnException(
                        ErrorCode.NO_DESTINATION, "'file get' needs the node to fetch from, as in: " + GET.example());
            }));

    @FunctionalInterface
    private interface Operation {
        void apply(Path from, Path to, Cancellation cancellation) throws IOException;
    }

    @Activate
    public FileCommands(@Reference Launch launch, @Reference Home home) {
        this.home = home;
        this.mostUnpacked = launch.number("limit.unpacked", 1L << 30);
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    @Override
    public Reply run(String phrase, Invocation call) {
        try {
            return Commands.super.run(phrase, call);
        } catch (IOException failure) {
            throw Failures.of("run '" + phrase + "'", failure);
        }
    }

    /** An operation with a suffix needs no target: it adds the suffix to the source's name. */
    private Reply write(Invocation call, Help help, String suffix, Operation operation) throws IOException {
        List<String> paths = paths(call, help, suffix.isEmpty() ? 2 : 1, 2);
        Selection sources = Selection.of(paths.get(0), home);
        Target target = paths.size() == 2
                ? Target.of(paths.get(1), sources.many(), home)
                : new Target(sources.files().get(0).resolveSibling(""), true, home);
        Failures failures = new Failures();
        for (Path source : sources.files()) {
            failures.attempt("run '" + help.phrase() + "' on " + source, () -> {
                Path file = target.fileFor(Selection.nameOf(source) + suffix);
                if (Files.exists(file) && Files.isSameFile(source, file)) {
                    throw Failures.file("The source and the target are both " + source + ". Name another target.");
                }
                operation.apply(source, file, call.request().cancellation());
            });
        }
        failures.throwIfAny();
        return Reply.DONE;
    }

    private void decompress(Path from, Path to, Cancellation cancellation) throws IOException {
        Contents.decompress(from, to, mostUnpacked, cancellation);
    }

    private Reply delete(Invocation call) throws IOException {
        Failures failures = new Failures();
        for (Path file : Selection.of(paths(call, DELETE, 1, 1).get(0), home).files()) {
            failures.attempt("delete " + file, () -> Files.delete(file));
        }
        failures.throwIfAny();
        return Reply.DONE;
    }

    private Reply test(Invocation call) throws IOException {
        String path = paths(call, TEST, 1, 1).get(0);
        boolean exists = Selection.hasWildcard(path)
                ? !Selection.matching(path, home, Files::isRegularFile).isEmpty()
                : Files.exists(home.confine(path));
        return new Reply.Text(exists ? "True" : "False");
    }

    private Reply list(Invocation call, Help help, String noun, Predicate<Path> kind) throws IOException {
        List<Words.Word> words = Words.split(call.arguments());
        if (words.isEmpty() || words.get(0).is("where")) {
            throw usage(help);
        }
        String path = path(words.get(0).text(), call.variables());
        Options options = Options.parse(call.arguments().substring(words.get(0).end()), call.variables());
        List<String> found = Selection.matching(Selection.hasWildcard(path) ? path : path + "/*", home, kind).stream()
                .map(Path::toString)
                .toList();
        if (options.allowing("format").json()) {
            return new Reply.Json(found);
        }
        return new Reply.Text(
                found.isEmpty()
                        ? "No " + noun + " in " + path
                        : found.stream().map(entry -> "\r\n" + entry).collect(Collectors.joining()));
    }

    private static List<String> paths(Invocation call, Help help, int fewest, int most) {
        List<String> paths = Words.split(call.arguments()).stream()
                .map(word -> path(word.text(), call.variables()))
                .toList();
        if (paths.size() < fewest || paths.size() > most || paths.contains("")) {
            throw usage(help);
        }
        return paths;
    }

    /** A path with spaces is quoted whole, so a directory's {@code !name/} counts inside quotes too. */
    static String path(String word, Variables variables) {
        String path = Words.value(word, variables);
        return Words.quoted(word) && path.matches("(?s)!\\w+/.*") ? Words.value(path, variables) : path;
    }

    static TarnException usage(Help help) {
        return new TarnException(
                ErrorCode.BAD_SYNTAX,
                "Write '" + help.usage() + "', with quotes around a path that has spaces. Example: " + help.example());
    }
}
