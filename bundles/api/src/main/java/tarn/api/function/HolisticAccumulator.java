package tarn.api.function;

import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.data.Rows;
import tarn.api.data.Vector;

/** An accumulator that must keep its groups' values, as that of a median does. One group may then outgrow memory. */
@ConsumerType
public interface HolisticAccumulator extends Accumulator {
    /**
     * The value of one such group, as a vector of one row.
     *
     * @param states the group's partial states whose first column is not null, sorted by that column
     */
    Vector resultOfSorted(Rows states);
}
