package tarn.ledger.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.LedgerSync.Entry;
import tarn.kit.DurableFiles;
import tarn.kit.Json;

/** What the masters store in Ratis's log and snapshots. */
final class LogFormat {
    private static final int VERSION = 2;

    private LogFormat() {}

    /** The entries of one Raft message. Those of version 1 may repeat any earlier one. */
    record Batch(List<Entry> entries, boolean firstVersion) {}

    static Message message(List<Entry> entries) {
        return Message.valueOf(ByteString.copyFrom(Json.bytes(Map.of("version", VERSION, "entries", entries))));
    }

    static Batch batch(ByteString message) {
        JsonNode json = versioned(message.toStringUtf8());
        return new Batch(
                json.path("entries").valueStream().map(LogFormat::entry).toList(),
                json.path("version").asInt() == 1);
    }

    static void writeSnapshot(Path file, EntryLog.Content content) throws IOException {
        DurableFiles.write(file, plain -> {
            OutputStream out = new BufferedOutputStream(plain);
            writeLine(out, Map.of("version", VERSION, "compacted", content.compacted()));
            for (EntryLog.Marked marked : content.entries()) {
                writeLine(out, Map.of("entry", marked.entry(), "mark", marked.mark()));
            }
            out.flush();
        });
    }

    private static void writeLine(OutputStream out, Object json) throws IOException {
        out.write(Json.bytes(json));
        out.write('\n');
    }

    static EntryLog.Content readSnapshot(Path file) throws IOException {
        try (BufferedReader lines = Files.newBufferedReader(file, UTF_8)) {
            int compacted = versioned(String.valueOf(lines.readLine()))
                    .required("compacted")
                    .asInt();
            List<EntryLog.Marked> entries = new ArrayList<>();
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                JsonNode json = Json.tree(file.toString(), line);
                entries.add(new EntryLog.Marked(
                        entry(json.path("entry")), json.path("mark").asText()));
            }
            return new EntryLog.Content(compacted, entries);
        }
    }

    private static Entry entry(JsonNode json) {
        return new Entry(
                json.path("id").asText(),
                json.path("change").asText(),
                json.path("unversioned").asBoolean());
    }

    private static JsonNode versioned(String text) {
        JsonNode json = Json.tree("The masters' log", text);
        requireReadable(json.path("version").asInt(), VERSION);
        return json;
    }

    static void requireReadable(int version, int known) {
        if (version > known) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "Ledger entries of version " + version + " are newer than this master, which reads up to " + known
                            + ". Update the masters first.");
        }
    }
}
