package tarn.ledger.identity;

import java.util.Optional;
import tarn.api.http.HttpListeners;
import tarn.api.net.Address;

/** Listeners that report one loopback port, and open none. */
record FakeHttpListeners(int port) implements HttpListeners {
    @Override
    public Optional<Address> peer() {
        return Optional.of(new Address("127.0.0.1", port));
    }

    @Override
    public Optional<Address> rest() {
        return peer();
    }

    @Override
    public Optional<NetworkKey> networkKey() {
        return Optional.empty();
    }

    @Override
    public String proofFor(Address peer) {
        return "";
    }
}
