package tarn.api.function;

import org.osgi.annotation.versioning.ProviderType;

/** Counts an aggregate's state against the node's memory budget for queries. */
@ProviderType
public interface StateMemory {
    /** Call it before allocating. It fails if the query cannot have that much. */
    void grow(long extraBytes);

    void shrink(long releasedBytes);

    /** As {@link Arrays#copyOf(long[], int)}, and counted. */
    long[] resize(long[] old, int length);

    double[] resize(double[] old, int length);

    int[] resize(int[] old, int length);

    boolean[] resize(boolean[] old, int length);

    String[] resize(String[] old, int length);
}
