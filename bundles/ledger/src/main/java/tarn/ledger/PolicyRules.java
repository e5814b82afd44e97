package tarn.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.kit.Json;
import tarn.kit.Names;
import tarn.kit.Passwords;

/** What the ledger itself asks of a policy that a user writes. */
final class PolicyRules {
    /** Keeps a policy well inside one entry of the masters' log. */
    private static final int LONGEST = 512 << 10;

    /** A JSON string, which is skipped, or a word that AnyLog's scripts spell as Python does. */
    private static final Pattern WORD = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"?|\\b(True|False|None|Null)\\b");

    private PolicyRules() {}

    private static String withJsonWords(String text) {
        return WORD.matcher(text)
                .replaceAll(found -> found.group(1) == null
                        ? "$0"
                        : found.group(1).toLowerCase(Locale.ROOT).replace("none", "null"));
    }

    static Policy read(String text, int deepest) {
        if (text.length() > LONGEST) {
            throw new TarnException(ErrorCode.TOO_LARGE, "A policy may be " + LONGEST + " characters long. Split it.");
        }
        JsonNode json;
        try {
            json = Json.tree("The policy", withJsonWords(text));
        } catch (TarnException notJson) {
            throw new TarnException(ErrorCode.BAD_POLICY, notJson.getMessage(), notJson);
        }
        checkValues(json, deepest);
        Policy policy = Policies.read(json);
        switch (policy.type()) {
            case Policies.TABLE -> {
                require(policy, "name", "dbms");
                Names.table(policy.text("name"));
                Names.database(policy.text("dbms"));
                TablePolicy.schema(policy);
            }
            case Policies.CLUSTER -> require(policy, "name");
            case Policies.OPERATOR -> {
                require(policy, Policies.CLUSTER, "ip", "port");
                Address.parse(policy.text("ip") + ":" + policy.text("port"));
                if (!policy.text("member").matches("|[1-9]\\d{0,8}")) {
                    throw Policies.bad(
                            "An operator's member is a number from 1 to 999999999. Leave it out to be given one.");
                }
            }
            default -> {}
        }
        return policy;
    }

    private static void checkValues(JsonNode json, int levelsLeft) {
        if (json.isContainerNode() && levelsLeft == 0) {
            throw Policies.bad("The policy is nested deeper than the node's limit (tarn.limit.nesting).");
        }
        if (json.isTextual() && givesPassword(json.asText())) {
            throw Policies.bad("A text in the policy gives a password, and every node can read the ledger."
                    + " Write password = !name, and set that on each node.");
        }
        for (Map.Entry<String, JsonNode> field : json.properties()) {
            if (field.getKey().toLowerCase(Locale.ROOT).matches("(.*[_ .-])?(password|passwd|passphrase|private_key)")
                    && field.getValue().isValueNode()) {
                throw Policies.bad(
                        "The policy has a '" + field.getKey() + "', and every node can read the ledger. Leave it out.");
            }
        }
        json.forEach(inner -> checkValues(inner, levelsLeft - 1));
    }

    private static boolean givesPassword(String text) {
        return text.toLowerCase(Locale.ROOT).contains("password")
                && !Passwords.mask(text).equals(text);
    }

    private static void require(Policy policy, String... fields) {
        for (String field : fields) {
            if (policy.text(field).isBlank()) {
                throw Policies.bad("A policy of type " + policy.type() + " needs the field '" + field + "'.");
            }
        }
    }
}
