package tarn.itests.faults.kinds;

import static tarn.itests.faults.network.FaultWorkload.obstacleUnless;

import java.util.List;
import tarn.itests.harness.TarnNode;

/** A copy of a home is started beside its original, and later retired. */
abstract class HomeCopyFault implements Fault {
    final FaultContext on;

    HomeCopyFault(FaultContext on) {
        this.on = on;
    }

    @Override
    public List<TarnNode> victims() {
        return List.of();
    }

    /** Waits until the query node lists a guest, and returns the id of its policy. */
    String awaitPolicy(TarnNode guest) {
        guest.awaitReady();
        on.workload()
                .await(
                        guest + " joins",
                        () -> obstacleUnless(!policyOf(guest).isEmpty(), "the query node does not list it"));
        return policyOf(guest);
    }

    private String policyOf(TarnNode guest) {
        return on.network()
                .query()
                .get("blockchain get operator where port = " + guest.port())
                .ok()
                .json()
                .findPath("id")
                .asText();
    }

    /** Stops a guest and drops its policy, as the manual says to retire a site. */
    void retire(TarnNode guest, String policy) {
        on.network().removeGuest(guest);
        on.network().query().post("blockchain drop policy where id = " + policy).ok();
    }
}
