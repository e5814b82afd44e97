package tarn.api.store;

import java.util.List;
import java.util.Map;

/**
 * The result of reading a whole database from disk.
 *
 * @param rows of each table that could be counted
 */
public record VerificationResult(Map<String, Long> rows, List<DamageReport> damage) {}
