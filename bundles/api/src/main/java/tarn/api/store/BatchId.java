package tarn.api.store;

/** Names a batch across a cluster: the member that took it in, and that member's count of batches. */
public record BatchId(int member, long id) {}
