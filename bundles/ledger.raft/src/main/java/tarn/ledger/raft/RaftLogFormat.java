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
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;
import tarn.kit.io.DurableFiles;
import tarn.kit.json.Json;

/** Encodes and decodes the messages in Ratis's log, and its snapshot files. */
final class RaftLogFormat {
    private static final int VERSION = 2;

    private RaftLogFormat() {}

    /** The entries of one Raft message. In format version 1 they may duplicate any earlier entry. */
    record EntryBatch(List<LogEntry> entries, boolean firstVersion) {}

    static Message encodeMessage(List<LogEntry> entries) {
        return Message.valueOf(ByteString.copyFrom(Json.toBytes(Map.of("version", VERSION, "entries", entries))));
    }

    static EntryBatch decodeMessage(ByteString message) {
        JsonNode json = parseVersioned(message.toStringUtf8());
        return new EntryBatch(
                json.path("entries").valueStream().map(RaftLogFormat::readEntry).toList(),
                json.path("version").asInt() == 1);
    }

    static void writeSnapshot(Path file, LedgerEntryLog.LogContent content) throws IOException {
        DurableFiles.write(file, raw -> {
            OutputStream out = new BufferedOutputStream(raw);
            writeLine(out, Map.of("version", VERSION, "compacted", content.compacted()));
            for (LedgerEntryLog.MarkedEntry marked : content.entries()) {
                writeLine(out, Map.of("entry", marked.entry(), "mark", marked.mark()));
            }
            out.flush();
        });
    }

    private static void writeLine(OutputStream out, Object json) throws IOException {
        out.write(Json.toBytes(json));
        out.write('\n');
    }

    static LedgerEntryLog.LogContent readSnapshot(Path file) throws IOException {
        try (BufferedReader lines = Files.newBufferedReader(file, UTF_8)) {
            int compacted = parseVersioned(String.valueOf(lines.readLine()))
                    .required("compacted")
                    .asInt();
            List<LedgerEntryLog.MarkedEntry> entries = new ArrayList<>();
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                JsonNode json = Json.tree(file.toString(), line);
                entries.add(new LedgerEntryLog.MarkedEntry(
                        readEntry(json.path("entry")), json.path("mark").asText()));
            }
            return new LedgerEntryLog.LogContent(compacted, entries);
        }
    }

    private static LogEntry readEntry(JsonNode json) {
        return new LogEntry(
                json.path("id").asText(),
                json.path("change").asText(),
                json.path("unversioned").asBoolean());
    }

    private static JsonNode parseVersioned(String text) {
        JsonNode json = Json.tree("The masters' log", text);
        requireReadable(json.path("version").asInt(), VERSION);
        return json;
    }

    static void requireReadable(int version, int newestKnown) {
        if (version > newestKnown) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "Ledger entries of version " + version + " are newer than this master, which reads up to "
                            + newestKnown + ". Update the masters first.");
        }
    }
}
