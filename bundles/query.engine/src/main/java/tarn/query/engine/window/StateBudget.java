package tarn.query.engine.window;

import tarn.columns.memory.MemoryBudget;

/** Tells whether a growing table can go on in memory. */
final class StateBudget {
    private StateBudget() {}

    /** Whether there is room for state of this size to double, as its arrays do when they are full. */
    static boolean hasRoomToDouble(long bytes) {
        try (MemoryBudget.Reservation probe = MemoryBudget.reserve()) {
            return probe.tryGrow(bytes);
        }
    }
}
