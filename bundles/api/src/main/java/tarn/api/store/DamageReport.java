package tarn.api.store;

/**
 * Something stored that is damaged or missing.
 *
 * @param table empty if it concerns the whole database
 * @param message names the database, the table, what is damaged and the remedy
 */
public record DamageReport(String table, String message) {}
