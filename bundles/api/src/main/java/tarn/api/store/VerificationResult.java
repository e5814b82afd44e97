package tarn.api.store;

import java.util.List;
import java.util.Map;

/**
 * What reading a whole database from disk has shown.
 *
 * @param rows of each table that could be counted
 */
public record VerificationResult(Map<String, Long> rows, List<DamageReport> damage) {}
