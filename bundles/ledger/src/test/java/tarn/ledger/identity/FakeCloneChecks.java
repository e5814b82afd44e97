package tarn.ledger.identity;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.Address;
import tarn.ledger.policy.PolicyTableName;

/** A machine and a node as a test describes them. */
final class FakeCloneChecks implements CloneEnvironment {
    HomeFingerprint fingerprint = new HomeFingerprint("file", "", Set.of());
    boolean rows;
    final Map<Address, String> running = new HashMap<>();
    String refusal = "";
    boolean restarted;

    @Override
    public HomeFingerprint fingerprint() {
        return fingerprint;
    }

    @Override
    public boolean holdsRows(Set<PolicyTableName> listed) {
        return rows;
    }

    @Override
    public Optional<String> otherNodeAt(Address address) {
        return Optional.ofNullable(running.get(address));
    }

    @Override
    public void refuseToRun(String reason) {
        refusal = reason;
    }

    @Override
    public void restart() {
        restarted = true;
    }

    @Override
    public void awaitStop() {
        throw new TarnException(ErrorCode.CANCELLED, "The node is stopping.");
    }
}
