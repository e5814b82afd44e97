package tarn.api.store;

/** Identifies a batch across a cluster: the member that accepted it, and that member's sequence number for it. */
public record BatchId(int member, long id) {}
