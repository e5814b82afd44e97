package tarn.columns.testing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.query.Fragment;
import tarn.columns.fragment.FragmentRunner;
import tarn.columns.vector.VectorBuilder;

/** Builds small blocks, and runs fragments over them in memory. */
public final class TestBlocks {
    private TestBlocks() {}

    /** A block with one column, named x. */
    public static Block column(ColumnType type, Object... values) {
        VectorBuilder vector = new VectorBuilder(type);
        Arrays.stream(values).forEach(vector::add);
        return new Block(values.length, List.of("x"), List.of(vector.build()));
    }

    public static List<Block> run(Fragment fragment, List<Block> table) {
        List<Block> result = new ArrayList<>();
        try (FragmentRunner runner = new FragmentRunner(fragment, result::add)) {
            table.forEach(runner::accept);
            runner.finish();
        }
        return result;
    }
}
