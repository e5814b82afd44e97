package tarn.api.query;

/**
 * How a store answered a fragment, for {@code query explain}.
 *
 * @param statement the SQL that a row store ran; empty for chunks
 */
public record ScanReport(long chunksSkipped, long chunksSummarised, long chunksScanned, String statement) {
    public static final ScanReport NONE = new ScanReport(0, 0, 0, "");
}
