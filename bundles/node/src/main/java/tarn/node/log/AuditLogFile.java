package tarn.node.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.access.AuditLog;
import tarn.api.command.Caller;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Launch;
import tarn.api.node.WorkDirectory;
import tarn.api.wiring.Switchboard;
import tarn.kit.Options;
import tarn.kit.io.ContentHash;
import tarn.kit.io.DurableFiles;
import tarn.kit.json.Json;
import tarn.kit.security.SecretGuard;
import tarn.node.dictionary.NodeDictionary;
import tarn.node.disk.DiskReserve;
import tarn.node.home.NodeHome;

/** Writes the audit log, one line of JSON for each change. A full file is rotated, and one rotated file is kept. */
@Component(
        immediate = true,
        service = {AuditLog.class, Commands.class, AuditLogFile.class})
public final class AuditLogFile implements AuditLog, Commands {
    /** The start of {@code Caller.Origin.place()} in a scheduled task's calls. The task's name follows. */
    public static final String TASK_ORIGIN_PREFIX = "task ";

    private static final Logger LOG = LoggerFactory.getLogger(AuditLogFile.class);
    private static final List<String> TITLES = List.of("Time", "User", "Right", "From", "Change", "Outcome");
    private static final int MAX_TEXT_LENGTH = 2_000;
    private static final int MAX_LISTED = 1_000;
    private static final int MAX_TASK_DIGESTS = 10_000;

    /** Line breaks, terminal escapes and bidirectional controls, which could be used to forge an entry. */
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private static final Pattern WHERE_KEYWORD = Pattern.compile("(?i)\\swhere\\s");

    private final NodeDictionary dictionary;
    private final DiskReserve reserve;
    private final Path currentFile;
    private final Path rotatedFile;
    private final long maxFileBytes;

    /** Retained across updates, since the old version of this bundle records its own replacement. */
    private final Object fileLock;

    /** A task's repeated entry is recorded only once, since otherwise it would soon push out all other entries. */
    private final Set<String> recordedTaskDigests = new HashSet<>();

    private final List<Command> commands = List.of(new Command(
            Help.reads(
                            "get audit log",
                            "[where user = [name] and limit = [count] and format = json]",
                            "Lists the latest changes that writers and admins made or tried, oldest first.",
                            "get audit log where limit = 20")
                    .needing(Right.ADMIN),
            this::list));

    @Activate
    public AuditLogFile(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference NodeHome home,
            @Reference NodeDictionary dictionary,
            @Reference DiskReserve reserve) {
        this.reserve = reserve;
        this.dictionary = dictionary;
        currentFile = home.directory(WorkDirectory.KEYS).resolve("audit.log");
        rotatedFile = currentFile.resolveSibling("audit.log.1");
        maxFileBytes = launch.number("limit.audit", 16 << 20) / 2;
        fileLock = switchboard.retain("node.audit", Object::new);
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    @Override
    public void record(Caller caller, String change, @Nullable TarnException failure) {
        Caller.Origin origin = caller.origin();
        String from = (origin.place().isEmpty() ? "this node" : origin.place())
                + (origin.node().isEmpty() ? "" : " via " + origin.node());
        String outcome = failure == null
                ? "Done"
                : (failure.code() == ErrorCode.FORBIDDEN ? "Refused: " : "Failed: ")
                        + dictionary.mask(failure.getMessage());
        List<String> cells = Stream.of(
                        caller.name(), caller.right().word(), from, maskSecrets(change, failure != null), outcome)
                .map(AuditLogFile::toPrintable)
                .toList();
        synchronized (fileLock) {
            if (recordedTaskDigests.size() == MAX_TASK_DIGESTS) {
                recordedTaskDigests.clear();
            }
            if (!origin.place().startsWith(TASK_ORIGIN_PREFIX)
                    || recordedTaskDigests.add(ContentHash.of(cells.toString()))) {
                String time = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
                append(Stream.concat(Stream.of(time), cells.stream()).toList());
            }
        }
    }

    /** The end of a password is known only in well-formed options. Elsewhere the rest of the line is masked too. */
    private String maskSecrets(String line, boolean failed) {
        String masked = SecretGuard.mask(line);
        int secret = masked.equals(line) ? -1 : masked.indexOf(SecretGuard.MASK);
        boolean endKnown = secret < 0
                || (!failed && WHERE_KEYWORD.matcher(masked).region(0, secret).find());
        return dictionary.mask(endKnown ? masked : masked.substring(0, secret) + SecretGuard.MASK);
    }

    private static String toPrintable(String text) {

        return UNPRINTABLE
                .matcher(TableCellFormat.truncate(text, MAX_TEXT_LENGTH))
                .replaceAll(character -> "<U+%04X>".formatted(character.group().codePointAt(0)));
    }

    /** A write failure is logged and not thrown, since the audited change has already been made. */
    private void append(List<String> cells) {
        Map<String, String> entry = new LinkedHashMap<>();
        for (int i = 0; i < cells.size(); i++) {
            entry.put(TITLES.get(i), cells.get(i));
        }
        // The line break comes first, so that an entry truncated by a crash does not merge with the next.
        byte[] line = ("\n" + Json.toText(entry)).getBytes(UTF_8);
        try {
            reserve.retryWhenFull(() -> appendLine(line));
        } catch (TarnException failure) {
            LOG.error("{} The entry was: {}", failure.getMessage(), cells);
        }
    }

    private void appendLine(byte[] line) {
        try {
            if (Files.exists(currentFile) && Files.size(currentFile) + line.length > maxFileBytes) {
                DurableFiles.move(currentFile, rotatedFile);
            }
            if (Files.exists(currentFile)) {
                try (FileOutputStream out = new FileOutputStream(currentFile.toFile(), true)) {
                    out.write(line);
                    out.getFD().sync();
                }
            } else {
                DurableFiles.writeSecret(currentFile, line);
            }
        } catch (IOException failure) {
            throw TarnException.of("write to " + currentFile, failure);
        }
    }

    private Reply list(Invocation call) throws IOException {
        Options options = Options.of(call, "user", "limit", "format");
        Optional<String> user = options.find("user");
        long limit = options.number("limit", 1, MAX_LISTED).orElse(100L);
        Deque<List<String>> latest = new ArrayDeque<>();
        synchronized (fileLock) {
            for (Path file :
                    Stream.of(rotatedFile, currentFile).filter(Files::exists).toList()) {
                try (BufferedReader in = new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
                    in.lines()
                            .filter(line -> !line.isEmpty())
                            .map(AuditLogFile::parseEntry)
                            .filter(cells -> user.map(cells.get(1)::equals).orElse(true))
                            .forEach(cells -> {
                                if (latest.add(cells) && latest.size() > limit) {
                                    latest.remove();
                                }
                            });
                }
            }
        }
        return options.show(new Reply.Table(TITLES, List.copyOf(latest)));
    }

    private static List<String> parseEntry(String line) {
        try {
            JsonNode entry = Json.tree("The entry", line);
            return TITLES.stream().map(title -> entry.path(title).asText()).toList();
        } catch (TarnException malformed) {
            return List.of("", "", "", "", toPrintable(line), "This entry is damaged");
        }
    }
}
