package tarn.api.ledger;

import tarn.api.net.Address;

/** An operator of a cluster. */
public record ClusterMember(int id, String name, Address address, boolean main) {}
