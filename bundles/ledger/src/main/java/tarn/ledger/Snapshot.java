package tarn.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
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
import tarn.kit.DurableFiles;
import tarn.kit.Json;

/**
 * What a node keeps of the ledger between runs.
 *
 * @param masters whose log the position counts in; none while the node is alone
 * @param self the id of this node's own policy; empty if it has none yet
 */
record Snapshot(
        List<Address> masters, int position, String lastId, String self, List<Policy> confirmed, List<Change> pending) {

    static final Snapshot EMPTY = new Snapshot(List.of(), 0, "", "", List.of(), List.of());
    private static final int FORMAT = 1;

    static Snapshot read(Path file) throws IOException {
        if (!Files.exists(file)) {
            return EMPTY;
        }
        JsonNode json = Json.tree(file.toString(), Files.readString(file));
        if (json.path("format").asInt() > FORMAT) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    file + " is in ledger format " + json.path("format") + ", and this node reads up to " + FORMAT
                            + ". Run a newer Tarn.");
        }
        return new Snapshot(
                json.path("masters")
                        .valueStream()
                        .map(master -> Address.parse(master.asText()))
                        .toList(),
                json.path("position").asInt(),
                json.path("lastId").asText(),
                json.path("self").asText(),
                json.path("confirmed").valueStream().map(Policies::read).toList(),
                json.path("pending")
                        .valueStream()
                        .map(entry -> Change.read(new Entry(
                                entry.path("id").asText(), entry.path("change").asText())))
                        .toList());
    }

    void write(Path file) throws IOException {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("format", FORMAT);
        json.put("masters", masters.stream().map(Address::toString).toList());
        json.put("position", position);
        json.put("lastId", lastId);
        json.put("self", self);
        json.put("confirmed", confirmed.stream().map(Policies::plain).toList());
        json.put(
                "pending",
                pending.stream()
                        .map(Change::entry)
                        .map(e -> Map.of("id", e.id(), "change", e.change()))
                        .toList());
        DurableFiles.writeSecret(file, Json.bytes(json));
    }
}
