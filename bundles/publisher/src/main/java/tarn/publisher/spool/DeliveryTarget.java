package tarn.publisher.spool;

import tarn.api.net.Address;

/**
 * A cluster that batches go to.
 *
 * @param cluster its id; empty for an operator that the ledger does not list
 * @param preferredMember the member to try before the others
 */
public record DeliveryTarget(String cluster, Address preferredMember) {
    static DeliveryTarget parse(String text) {
        int at = text.lastIndexOf('@');
        return new DeliveryTarget(text.substring(0, at), Address.parse(text.substring(at + 1)));
    }

    @Override
    public String toString() {
        return cluster + "@" + preferredMember;
    }
}
