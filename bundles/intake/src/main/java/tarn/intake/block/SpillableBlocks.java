package tarn.intake.block;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import tarn.api.data.Block;
import tarn.api.data.Rows;

/** A table's finished blocks, in order: first those in memory, then those spilled to disk. */
public final class SpillableBlocks implements Rows {
    private final BlockSpillFile spillFile;
    private final List<Supplier<Block>> blocks = new ArrayList<>();

    public SpillableBlocks(BlockSpillFile spillFile) {
        this.spillFile = spillFile;
    }

    public void add(Block block, boolean toDisk) {
        blocks.add(toDisk ? spillFile.write(block) : () -> block);
    }

    @Override
    public void forEach(Consumer<Block> reader) {
        for (Supplier<Block> block : blocks) {
            reader.accept(block.get());
        }
    }
}
