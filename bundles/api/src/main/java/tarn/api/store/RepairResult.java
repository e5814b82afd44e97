package tarn.api.store;

/**
 * Damage that has been dealt with.
 *
 * @param table empty if it concerns the whole database
 * @param message says what was done, and how many rows were restored or given up
 */
public record RepairResult(String table, long restored, long discarded, String message) {}
