package tarn.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import tarn.kit.Digests;

/**
 * The versions of policies, dropped ones included, and the logs that they came through. A dropped policy leaves only
 * a hash of its id and its version. Not thread-safe.
 */
final class PolicyHistory {
    private static final int KEY_DIGITS = 20;
    private static final int LOG_DIGITS = 8;

    private final Map<String, PolicyVersion> versions = new LinkedHashMap<>();
    private final Set<String> logs = new TreeSet<>();
    private String log = "";

    static String keyOf(String policyId) {
        return Digests.of(policyId).substring(0, KEY_DIGITS);
    }

    static PolicyHistory read(JsonNode json) {
        PolicyHistory history = new PolicyHistory();
        history.log = json.path("log").asText();
        json.path("logs").forEach(id -> history.logs.add(id.asText()));
        json.path("versions").forEachEntry((key, version) -> history.set(key, PolicyVersion.parse(version.asText())));
        return history;
    }

    Map<String, Object> plain() {
        Map<String, String> texts = new LinkedHashMap<>();
        versions.forEach((key, version) -> texts.put(key, version.toString()));
        return new TreeMap<>(Map.of("log", log, "logs", List.copyOf(logs), "versions", texts));
    }

    PolicyHistory copy() {
        return excerpt(versions, true);
    }

    /** Some versions, with the logs that this history knows. Only a compacted log passes on which log it is. */
    PolicyHistory excerpt(Map<String, PolicyVersion> chosen, boolean sameLog) {
        PolicyHistory excerpt = new PolicyHistory();
        excerpt.log = sameLog ? log : "";
        excerpt.logs.addAll(logs);
        excerpt.versions.putAll(chosen);
        return excerpt;
    }

    /** The log that is being followed; empty before its first entry. */
    String log() {
        return log;
    }

    Set<String> logs() {
        return Collections.unmodifiableSet(logs);
    }

    /** A log is named after its first entry, and keeps that name when it is compacted. */
    void begin(Change first) {
        if (log.isEmpty()) {
            PolicyHistory copied = first.copied();
            log = copied == null || copied.log.isEmpty()
                    ? Digests.of(first.id()).substring(0, LOG_DIGITS)
                    : copied.log;
            logs.add(log);
        }
    }

    void learnLogs(PolicyHistory other) {
        logs.addAll(other.logs);
    }

    /** Whether a change was made on this log, and a copy has never seen this log, so that the change is the newer. */
    boolean madeSince(PolicyVersion version, PolicyHistory copy) {
        return !log.isEmpty() && version.log().equals(log) && !copy.logs.isEmpty() && !copy.logs.contains(log);
    }

    Map<String, PolicyVersion> versions() {
        return Collections.unmodifiableMap(versions);
    }

    PolicyVersion get(String key) {
        return versions.getOrDefault(key, PolicyVersion.NONE);
    }

    PolicyVersion of(String policyId) {
        return get(keyOf(policyId));
    }

    void set(String key, PolicyVersion version) {
        if (version.life() == 0) {
            versions.remove(key);
        } else {
            versions.put(key, version);
        }
    }
}
