package tarn.api.ledger;

import tarn.api.net.Address;

/** An operator of a cluster. */
public record Member(int id, String name, Address address, boolean main) {}
