package tarn.query.engine.window.call;

import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.window.frame.FrameCursor;
import tarn.query.engine.window.frame.WindowBlock;

/** The ranking functions that keep no state of their own. */
final class RankingFunctions {
    private RankingFunctions() {}

    static Vector rowNumbers(WindowBlock block) {
        long[] positions = block.positions();
        long[] numbers = new long[block.rows()];
        for (int row = 0; row < numbers.length; row++) {
            numbers[row] = positions[row] + 1;
        }
        return new Vector.Longs(ColumnType.INT, numbers, null);
    }

    static Vector percentRanks(WindowBlock block, Vector ranks, long[] sizes) {
        long[] values = VectorOps.longs(ranks);
        double[] shares = new double[block.rows()];
        for (int row = 0; row < shares.length; row++) {
            shares[row] = (double) (values[row] - 1) / (double) Math.max(1, sizes[block.partitions()[row]] - 1);
        }
        return new Vector.Doubles(shares, null);
    }

    static Vector cumulativeShares(WindowBlock block, FrameCursor upToPeers, long[] sizes) {
        upToPeers.moveTo(block);
        double[] shares = new double[block.rows()];
        for (int row = 0; row < shares.length; row++) {
            shares[row] = (double) upToPeers.ends()[row] / (double) sizes[block.partitions()[row]];
        }
        return new Vector.Doubles(shares, null);
    }

    /** Where the rows do not divide evenly, the first tiles have one more. */
    static Vector tiles(WindowBlock block, long count, long[] sizes) {
        long[] tiles = new long[block.rows()];
        for (int row = 0; row < tiles.length; row++) {
            long size = sizes[block.partitions()[row]];
            long small = size / count;
            long largeTiles = size - small * count;
            long position = block.positions()[row];
            tiles[row] = 1
                    + (position < largeTiles * (small + 1) ? position / (small + 1) : (position - largeTiles) / small);
        }
        return new Vector.Longs(ColumnType.INT, tiles, null);
    }
}
