package tarn.api.data;

import java.util.List;
import java.util.function.Consumer;

/** Blocks that can be read more than once during the call they are passed to. They need not all be in memory. */
@FunctionalInterface
public interface Rows {
    void forEach(Consumer<Block> reader);

    static Rows of(List<Block> blocks) {
        return blocks::forEach;
    }
}
