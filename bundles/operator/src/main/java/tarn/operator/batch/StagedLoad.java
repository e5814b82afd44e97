package tarn.operator.batch;

import tarn.api.store.Receipt;

/** A load that is part of a commit, and its batch's receipt as it was just after the load's rows were added. */
public record StagedLoad(LoadRequest load, Receipt receipt, boolean closesBatch) {}
