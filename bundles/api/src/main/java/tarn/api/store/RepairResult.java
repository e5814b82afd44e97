package tarn.api.store;

/**
 * The result of repairing one piece of damage.
 *
 * @param table empty if it concerns the whole database
 * @param message says what was done, and how many rows were restored or given up
 */
public record RepairResult(String table, long restored, long discarded, String message) {}
