package tarn.intake.rows;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import tarn.api.data.Block;
import tarn.api.data.Rows;

/** A table's ended blocks, in order: first those in memory, then those that spilled. */
final class Blocks implements Rows {
    private final Spill spill;
    private final List<Supplier<Block>> blocks = new ArrayList<>();

    Blocks(Spill spill) {
        this.spill = spill;
    }

    void add(Block block, boolean toDisk) {
        blocks.add(toDisk ? spill.write(block) : () -> block);
    }

    @Override
    public void forEach(Consumer<Block> reader) {
        for (Supplier<Block> block : blocks) {
            reader.accept(block.get());
        }
    }
}
