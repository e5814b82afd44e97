package tarn.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.LedgerSync.Entry;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.kit.Digests;
import tarn.kit.DurableFiles;
import tarn.kit.Json;

/**
 * What a node keeps of the ledger between runs.
 *
 * @param masters whose log the position counts in; none while the node is alone
 * @param moved whether the node has changed masters, and not yet read their log
 * @param self the id of this node's own policy; empty if it has none yet
 */
record Snapshot(
        List<Address> masters, LogPosition position, boolean moved, String self, Book confirmed, List<Change> pending) {

    static final Snapshot EMPTY = new Snapshot(List.of(), LogPosition.START, false, "", new Book(), List.of());
    private static final int FORMAT = 2;

    /** The file ends with a hash of all that comes before this. */
    private static final String CHECKSUM = ",\"checksum\":\"";

    /** Throws {@code DAMAGED} if the file is not as it was written. */
    static Snapshot read(Path file) throws IOException {
        if (!Files.exists(file)) {
            return EMPTY;
        }
        String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        int format;
        try {
            JsonNode json = Json.tree("Its text", text);
            format = json.path("format").asInt();
            boolean whole = (json.has("checksum") || format == FORMAT)
                    ? text.equals(sealed(text.substring(0, Math.max(0, text.lastIndexOf(CHECKSUM)))))
                    : format > FORMAT || (format == 1 && !json.has("history"));
            if (!whole) {
                throw new IllegalArgumentException("Its checksum does not match");
            }
            if (format <= FORMAT) {
                return parse(json, format == FORMAT);
            }
        } catch (TarnException | IllegalArgumentException unreadable) {
            throw new TarnException(
                    ErrorCode.DAMAGED, file + " is damaged. " + unreadable.getMessage() + ".", unreadable);
        }
        throw new TarnException(
                ErrorCode.NEWER_FORMAT,
                file + " is in ledger format " + format + ", and this node reads up to " + FORMAT
                        + ". Run a newer Tarn.");
    }

    /** Format 1 has no versions. The node learns them by reading the masters' log from its start. */
    private static Snapshot parse(JsonNode json, boolean versioned) {
        List<Policy> policies =
                json.path("confirmed").valueStream().map(Policies::read).toList();
        LogPosition position = new LogPosition(
                json.path("position").asInt(),
                json.path("lastId").asText(),
                json.path("mark").asText());
        return new Snapshot(
                json.path("masters")
                        .valueStream()
                        .map(master -> Address.parse(master.asText()))
                        .toList(),
                versioned ? position : LogPosition.START,
                json.path("moved").asBoolean(),
                json.path("self").asText(),
                versioned ? new Book(policies, PolicyHistory.read(json.path("history"))) : new Book(policies),
                json.path("pending")
                        .valueStream()
                        .map(entry -> Change.read(new Entry(
                                entry.path("id").asText(), entry.path("change").asText(), !versioned)))
                        .toList());
    }

    void write(Path file) throws IOException {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("format", FORMAT);
        json.put("masters", masters.stream().map(Address::toString).toList());
        json.put("position", position.entries());
        json.put("lastId", position.lastId());
        json.put("mark", position.mark());
        json.put("moved", moved);
        json.put("self", self);
        json.put("confirmed", confirmed.all().stream().map(Policies::plain).toList());
        json.put("history", confirmed.history().plain());
        json.put(
                "pending",
                pending.stream()
                        .map(Change::entry)
                        .map(e -> Map.of("id", e.id(), "change", e.change()))
                        .toList());
        String text = Json.text(json);
        DurableFiles.writeSecret(
                file, sealed(text.substring(0, text.length() - 1)).getBytes(StandardCharsets.UTF_8));
    }

    private static String sealed(String openObject) {
        return openObject + CHECKSUM + Digests.of(openObject) + "\"}";
    }
}
