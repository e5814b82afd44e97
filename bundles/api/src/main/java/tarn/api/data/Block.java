package tarn.api.data;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A batch of rows, as one named vector per column. A table's column that a block lacks is null in all its rows. */
public record Block(int rows, List<String> names, List<Vector> vectors) {
    public @Nullable Vector find(String name) {
        int index = names.indexOf(name);
        return index < 0 ? null : vectors.get(index);
    }

    public Schema schema() {
        return new Schema(IntStream.range(0, names.size())
                .mapToObj(i -> new Column(names.get(i), vectors.get(i).type()))
                .toList());
    }
}
