package tarn.ledger.state;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import tarn.kit.io.ContentHash;
import tarn.ledger.policy.PolicyTableName;

/**
 * The version of each policy, and the ids of the logs that the versions came from. A dropped policy leaves a tombstone:
 * a hash of its id, and its version. The oldest tombstones give way, in the order of the log, so every copy forgets the
 * same ones. Not thread-safe.
 */
final class PolicyHistory {
    static final int MAX_TOMBSTONES = 10_000;

    private static final int KEY_DIGITS = 20;
    private static final int LOG_DIGITS = 8;

    private final Map<String, PolicyVersion> versions = new LinkedHashMap<>();
    private final Set<String> tombstones = new LinkedHashSet<>();
    private final Set<String> knownLogIds = new TreeSet<>();
    private String logId = "";

    static String keyOf(String policyId) {
        return ContentHash.of(policyId).substring(0, KEY_DIGITS);
    }

    static PolicyHistory fromJson(JsonNode json) {
        PolicyHistory history = new PolicyHistory();
        history.logId = json.path("log").asText();
        json.path("logs").forEach(id -> history.knownLogIds.add(id.asText()));
        json.path("versions").forEachEntry((key, version) -> history.set(key, PolicyVersion.parse(version.asText())));
        return history;
    }

    Map<String, Object> toMap() {
        Map<String, String> texts = new LinkedHashMap<>();
        versions.forEach((key, version) -> texts.put(key, version.toString()));
        return new TreeMap<>(Map.of("log", logId, "logs", List.copyOf(knownLogIds), "versions", texts));
    }

    PolicyHistory copy() {
        return excerpt(versions, true);
    }

    /**
     * Returns a history with only the chosen versions and the same known logs.
     *
     * @param sameLog whether it keeps the current log's id too, as the result of a compaction does
     */
    PolicyHistory excerpt(Map<String, PolicyVersion> chosen, boolean sameLog) {
        PolicyHistory excerpt = new PolicyHistory();
        excerpt.logId = sameLog ? logId : "";
        excerpt.knownLogIds.addAll(knownLogIds);
        chosen.forEach(excerpt::set);
        return excerpt;
    }

    /** The log that is being followed; empty before its first entry. */
    String logId() {
        return logId;
    }

    Set<String> knownLogIds() {
        return Collections.unmodifiableSet(knownLogIds);
    }

    /** A log's id is a hash of its first entry's id, and survives compaction. */
    void initLogId(PolicyChange first) {
        if (logId.isEmpty()) {
            PolicyHistory copied = first.copiedHistory();
            logId = copied == null || copied.logId.isEmpty()
                    ? ContentHash.of(first.id()).substring(0, LOG_DIGITS)
                    : copied.logId;
            knownLogIds.add(logId);
        }
    }

    void addKnownLogs(PolicyHistory other) {
        knownLogIds.addAll(other.knownLogIds);
    }

    /** Whether a version was made on this log, which the other history has never seen. It is then the newer one. */
    boolean isFromLogUnknownTo(PolicyVersion version, PolicyHistory other) {
        return !logId.isEmpty()
                && version.logId().equals(logId)
                && !other.knownLogIds.isEmpty()
                && !other.knownLogIds.contains(logId);
    }

    Map<String, PolicyVersion> versions() {
        return Collections.unmodifiableMap(versions);
    }

    PolicyVersion get(String key) {
        return versions.getOrDefault(key, PolicyVersion.NONE);
    }

    PolicyVersion versionOf(String policyId) {
        return get(keyOf(policyId));
    }

    /** How many generations of a table have ended. */
    int endedGenerations(PolicyTableName table) {
        return (int) (get(generationsKey(table)).generation() / 2);
    }

    /** Leaves a tombstone for a table's name, since its policies may have any id. */
    void endGeneration(PolicyTableName table, int generation) {
        if (generation >= endedGenerations(table)) {
            set(generationsKey(table), new PolicyVersion(2L * (generation + 1), 1, logId));
        }
    }

    private static String generationsKey(PolicyTableName table) {
        return keyOf("generations:" + table);
    }

    /** Whether another tombstone would push out the oldest. */
    boolean isFull() {
        return tombstones.size() >= MAX_TOMBSTONES;
    }

    void set(String key, PolicyVersion version) {
        if (version.equals(versions.get(key))) {
            return;
        }
        tombstones.remove(key);
        if (version.exists()) {
            versions.put(key, version);
            return;
        }
        // Removed first, so that the order of the versions, which is saved, is that of the drops.
        versions.remove(key);
        if (version.generation() > 0) {
            if (isFull()) {
                String oldest = tombstones.iterator().next();
                tombstones.remove(oldest);
                versions.remove(oldest);
            }
            tombstones.add(key);
            versions.put(key, version);
        }
    }
}
