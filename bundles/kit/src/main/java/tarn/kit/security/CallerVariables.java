package tarn.kit.security;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import tarn.api.command.Caller;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Variables;

/**
 * The dictionary as one caller may use it. Entries can hold anything that a command printed, so a confined caller sees
 * only those that describe the node. Only a writer may use an entry whose text contains a password.
 */
public record CallerVariables(Variables shared, Caller caller) implements Variables {
    private static final Set<String> NODE_DESCRIPTION_NAMES = Set.of(
            NODE_NAME, "node_type", "cluster_name", "ip", "external_ip", "anylog_server_port", "anylog_rest_port");

    /** Refuses a name that the caller may not use on any node. */
    public static void checkName(String name, Caller caller) {
        SecretGuard.refuseSecret(name);
        checkVisible(name, caller);
    }

    @Override
    public Optional<String> find(String name) {
        checkName(name, caller);
        Optional<String> value = shared.find(name);
        if (!caller.right().includes(Right.WRITER)
                && !NODE_DESCRIPTION_NAMES.contains(name)
                && !value.equals(shared.findMasked(name))) {
            throw new TarnException(
                    ErrorCode.FORBIDDEN, "!" + name + " holds a secret, so only a writer may use it. Call as one.");
        }
        return value;
    }

    @Override
    public Optional<String> findSecret(String name) {
        return caller.right().includes(Right.WRITER) && !caller.confined() ? shared.findSecret(name) : find(name);
    }

    @Override
    public Optional<String> findMasked(String name) {
        checkVisible(name, caller);
        return shared.findMasked(name);
    }

    @Override
    public void set(String name, String value) {
        shared.set(name, value);
    }

    @Override
    public Map<String, String> all() {
        Map<String, String> all = new TreeMap<>(shared.all());
        if (caller.confined()) {
            all.keySet().retainAll(NODE_DESCRIPTION_NAMES);
        }
        return all;
    }

    private static void checkVisible(String name, Caller caller) {
        if (caller.confined() && !NODE_DESCRIPTION_NAMES.contains(name)) {
            throw caller.outsideDatabases("read !" + name);
        }
    }
}
