package tarn.query.engine.window.frame;

/** A bound at a fixed number of rows from the current one. */
record RowsBound(WindowRows input, long distance) implements FrameBound {
    /** Further than any partition is long, and safe to add to a position. */
    static final long UNBOUNDED = 1L << 61;

    @Override
    public void locate(WindowBlock block, long[] bounds) {
        long[] positions = block.positions();
        int rows = block.rows();
        if (distance <= 1) {
            for (int row = 0; row < rows; row++) {
                long bound = positions[row] + distance;
                bounds[row] = bound & ~(bound >> 63);
            }
            return;
        }
        long[] sizes = input.partitionSizes();
        int[] partitions = block.partitions();
        for (int row = 0; row < rows; row++) {
            bounds[row] = Math.min(positions[row] + distance, sizes[partitions[row]]);
        }
    }

    @Override
    public boolean isSettled(WindowBlock block, WindowBlock newest) {
        long[] sizes = input.partitionSizes();
        for (int row = block.rows() - 1; distance > 1 && row >= 0; row--) {
            if (block.positions()[row] + distance > sizes[block.partitions()[row]]) {
                return false;
            }
        }
        return true;
    }
}
