package tarn.publisher;

import tarn.api.net.Address;

/**
 * A cluster that batches go to.
 *
 * @param cluster its id; empty for an operator that the ledger does not list
 * @param first the member to try before the others
 */
record Target(String cluster, Address first) {
    static Target parse(String text) {
        int at = text.lastIndexOf('@');
        return new Target(text.substring(0, at), Address.parse(text.substring(at + 1)));
    }

    @Override
    public String toString() {
        return cluster + "@" + first;
    }
}
