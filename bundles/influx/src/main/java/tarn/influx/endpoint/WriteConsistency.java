package tarn.influx.endpoint;

import java.util.Locale;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** How many members of a cluster must hold a write for it to be reported as a success. */
enum WriteConsistency {
    ONE,
    QUORUM,
    ALL;

    static WriteConsistency named(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "any", "one" -> ONE;
            case "quorum" -> QUORUM;
            case "all" -> ALL;
            default ->
                throw new TarnException(
                        ErrorCode.BAD_OPTION, "consistency must be any, one, quorum or all, not '" + name + "'.");
        };
    }

    int copiesNeeded(int members) {
        return switch (this) {
            case ONE -> 1;
            case QUORUM -> members / 2 + 1;
            case ALL -> members;
        };
    }
}
