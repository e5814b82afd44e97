package tarn.api.decode;

import org.osgi.annotation.versioning.ProviderType;

/** Takes one key's value in the current row. A second value in the same row makes the row bad. */
@ProviderType
public interface CellWriter {
    /** A value as it was spelled, without quotes or escapes. The characters are read before this returns. */
    void put(ValueKind kind, char[] text, int offset, int length);

    /** A time that the format itself defines, in UTC microseconds. */
    void putTime(long micros);

    /** The time of arrival, for a row that has none of its own. */
    void putArrivalTime();
}
