package tarn.kit.security;

import java.util.List;
import tarn.api.command.Caller;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.Address;

/** Stops callers other than admins from sending data to nodes that the ledger does not list. */
public final class DestinationGuard {
    private DestinationGuard() {}

    /** Refuses destinations that are not among the listed ones, unless the caller manages the network. */
    public static void checkListed(List<Address> destinations, List<String> listed, Caller caller) {
        for (Address destination : destinations) {
            String address = destination.toString().replaceFirst("^localhost:", "127.0.0.1:");
            if (!caller.managesNetwork() && !listed.contains(address) && !listed.contains(destination.toString())) {
                throw new TarnException(
                        ErrorCode.FORBIDDEN,
                        "The ledger lists no node at %s, and only an admin may send data or changes elsewhere. 'test network' lists the nodes."
                                .formatted(destination));
            }
        }
    }
}
