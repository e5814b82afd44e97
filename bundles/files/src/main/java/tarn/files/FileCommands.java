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
import tarn.kit.command.CommandTokenizer;

/** The commands that copy, move, compress, delete and list this node's files. */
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
    private final long maxUnpackedBytes;
    private final List<Command> commands = List.of(
            new Command(COPY, call -> applyToFiles(call, COPY, "", FileOperations::copy)),
            new Command(MOVE, call -> applyToFiles(call, MOVE, "", FileOperations::move)),
            new Command(COMPRESS, call -> applyToFiles(call, COMPRESS, ".gz", FileOperations::compress)),
            new Command(DECOMPRESS, call -> applyToFiles(call, DECOMPRESS, ".dat", this::decompress)),
            new Command(DELETE, this::delete),
            new Command(TEST, this::test),
            new Command(FILES, call -> list(call, FILES, "files", Files::isRegularFile)),
            new Command(DIRECTORIES, call -> list(call, DIRECTORIES, "directories", Files::isDirectory)),
            new Command(GET, call -> {
                throw new TarnException(
                        ErrorCode.NO_DESTINATION, "'file get' needs the node to fetch from, as in: " + GET.example());
            }));

    @FunctionalInterface
    private interface FileOperation {
        void apply(Path from, Path to, Cancellation cancellation) throws IOException;
    }

    @Activate
    public FileCommands(@Reference Launch launch, @Reference Home home) {
        this.home = home;
        this.maxUnpackedBytes = launch.number("limit.unpacked", 1L << 30);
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
            throw FileErrors.wrap("run '" + phrase + "'", failure);
        }
    }

    /** An operation with a suffix needs no target: it adds the suffix to the source's name. */
    private Reply applyToFiles(Invocation call, Help help, String suffix, FileOperation operation) throws IOException {
        List<String> paths = parsePaths(call, help, suffix.isEmpty() ? 2 : 1, 2);
        FileSelection sources = FileSelection.of(paths.get(0), home);
        FileTarget target = paths.size() == 2
                ? FileTarget.of(paths.get(1), sources.fromWildcard(), home)
                : new FileTarget(sources.files().get(0).resolveSibling(""), true, home);
        FileErrors errors = new FileErrors();
        for (Path source : sources.files()) {
            errors.attempt("run '" + help.phrase() + "' on " + source, () -> {
                Path file = target.fileFor(FileSelection.nameOf(source) + suffix);
                if (Files.exists(file) && Files.isSameFile(source, file)) {
                    throw FileErrors.withMessage(
                            "The source and the target are both " + source + ". Name another target.");
                }
                operation.apply(source, file, call.request().cancellation());
            });
        }
        errors.throwIfAny();
        return Reply.DONE;
    }

    private void decompress(Path from, Path to, Cancellation cancellation) throws IOException {
        FileOperations.decompress(from, to, maxUnpackedBytes, cancellation);
    }

    private Reply delete(Invocation call) throws IOException {
        FileErrors errors = new FileErrors();
        for (Path file :
                FileSelection.of(parsePaths(call, DELETE, 1, 1).get(0), home).files()) {
            errors.attempt("delete " + file, () -> Files.delete(file));
        }
        errors.throwIfAny();
        return Reply.DONE;
    }

    private Reply test(Invocation call) throws IOException {
        String path = parsePaths(call, TEST, 1, 1).get(0);
        boolean exists = FileSelection.hasWildcard(path)
                ? !FileSelection.listMatching(path, home, Files::isRegularFile).isEmpty()
                : Files.exists(home.confine(path));
        return new Reply.Text(exists ? "True" : "False");
    }

    private Reply list(Invocation call, Help help, String noun, Predicate<Path> kind) throws IOException {
        List<CommandTokenizer.CommandWord> words = CommandTokenizer.split(call.arguments());
        if (words.isEmpty() || words.get(0).is("where")) {
            throw usageError(help);
        }
        String path = resolvePath(words.get(0).text(), call.variables());
        Options options = Options.parse(call.arguments().substring(words.get(0).end()), call.variables());
        List<String> found =
                FileSelection.listMatching(FileSelection.hasWildcard(path) ? path : path + "/*", home, kind).stream()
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

    private static List<String> parsePaths(Invocation call, Help help, int minCount, int maxCount) {
        List<String> paths = CommandTokenizer.split(call.arguments()).stream()
                .map(word -> resolvePath(word.text(), call.variables()))
                .toList();
        if (paths.size() < minCount || paths.size() > maxCount || paths.contains("")) {
            throw usageError(help);
        }
        return paths;
    }

    /** Expands variables in a path. A leading {@code !name/} is expanded inside quotes too, for paths with spaces. */
    static String resolvePath(String word, Variables variables) {
        String path = CommandTokenizer.value(word, variables);
        return CommandTokenizer.isQuoted(word) && path.matches("(?s)!\\w+/.*")
                ? CommandTokenizer.value(path, variables)
                : path;
    }

    static TarnException usageError(Help help) {
        return new TarnException(
                ErrorCode.BAD_SYNTAX,
                "Write '" + help.usage() + "', with quotes around a path that has spaces. Example: " + help.example());
    }
}
