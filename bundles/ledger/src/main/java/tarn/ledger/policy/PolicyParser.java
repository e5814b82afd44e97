package tarn.ledger.policy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.kit.json.Json;
import tarn.kit.schema.IdentifierRules;
import tarn.kit.security.SecretGuard;

/** Parses a policy that a user has written, and checks its size, its required fields and that it holds no secret. */
public final class PolicyParser {
    /** Keeps a policy well inside one entry of the masters' log. */
    private static final int MAX_CHARS = 512 << 10;

    /** A JSON string, which is skipped, or a word that AnyLog's scripts spell as Python does. */
    private static final Pattern PYTHON_LITERAL =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"?|\\b(True|False|None|Null)\\b");

    private PolicyParser() {}

    private static String replacePythonLiterals(String text) {
        return PYTHON_LITERAL
                .matcher(text)
                .replaceAll(found -> found.group(1) == null
                        ? "$0"
                        : found.group(1).toLowerCase(Locale.ROOT).replace("none", "null"));
    }

    public static Policy parse(String text, int maxNesting) {
        if (text.length() > MAX_CHARS) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE, "A policy may be " + MAX_CHARS + " characters long. Split it.");
        }
        JsonNode json;
        try {
            json = Json.tree("The policy", replacePythonLiterals(text));
        } catch (TarnException notJson) {
            throw new TarnException(ErrorCode.BAD_POLICY, notJson.getMessage(), notJson);
        }
        checkValues(json, maxNesting);
        Policy policy = PolicyFields.fromJson(json);
        switch (policy.type()) {
            case PolicyFields.TABLE -> {
                requireFields(policy, "name", "dbms");
                IdentifierRules.table(policy.text("name"));
                IdentifierRules.database(policy.text("dbms"));
                TablePolicyRules.check(policy);
            }
            case PolicyFields.CLUSTER -> requireFields(policy, "name");
            case PolicyFields.OPERATOR -> {
                requireFields(policy, PolicyFields.CLUSTER, "ip", "port");
                Address.parse(policy.text("ip") + ":" + policy.text("port"));
                if (!policy.text("member").matches("|[1-9]\\d{0,8}")) {
                    throw PolicyFields.badPolicy(
                            "An operator's member is a number from 1 to 999999999. Leave it out to be given one.");
                }
            }
            default -> {}
        }
        return policy;
    }

    private static void checkValues(JsonNode json, int levelsLeft) {
        if (json.isContainerNode() && levelsLeft == 0) {
            throw PolicyFields.badPolicy("The policy is nested deeper than the node's limit (tarn.limit.nesting).");
        }
        if (json.isTextual() && containsPassword(json.asText())) {
            throw PolicyFields.badPolicy(
                    "A string in the policy contains a password, and every node can read the ledger."
                            + " Write password = !name, and set that on each node.");
        }
        for (Map.Entry<String, JsonNode> field : json.properties()) {
            if (field.getKey().toLowerCase(Locale.ROOT).matches("(.*[_ .-])?(password|passwd|passphrase|private_key)")
                    && field.getValue().isValueNode()) {
                throw PolicyFields.badPolicy(
                        "The policy has a '" + field.getKey() + "', and every node can read the ledger. Leave it out.");
            }
        }
        json.forEach(inner -> checkValues(inner, levelsLeft - 1));
    }

    private static boolean containsPassword(String text) {
        return text.toLowerCase(Locale.ROOT).contains("password")
                && !SecretGuard.mask(text).equals(text);
    }

    private static void requireFields(Policy policy, String... fields) {
        for (String field : fields) {
            if (policy.text(field).isBlank()) {
                throw PolicyFields.badPolicy("A policy of type " + policy.type() + " needs the field '" + field + "'.");
            }
        }
    }
}
