package tarn.itests.faults.kinds;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import tarn.itests.faults.network.FaultNetwork;
import tarn.itests.faults.network.RowHistory;
import tarn.itests.harness.TarnNode;
import tarn.itests.harness.fault.HomeImage;

/** An earlier image of each home, and one of an operator that had no rows yet. */
public final class ImageStore implements AutoCloseable {
    private final FaultNetwork network;
    private final RowHistory history;
    private final Map<TarnNode, Image> images = new HashMap<>();
    private final HomeImage empty;

    /** @param rows the ones that it is sure to hold */
    record Image(HomeImage files, BitSet rows) {}

    /** Call it before any row is written. */
    public ImageStore(FaultNetwork network, RowHistory history) {
        this.network = network;
        this.history = history;
        empty = take(network.operators().get(0)).files();
    }

    /** Replaces a running node's image with one of this moment, as a power cut would leave it. */
    public void renew(TarnNode node) {
        Image old = images.put(node, take(node));
        if (old != null) {
            old.files().close();
        }
    }

    Image of(TarnNode node) {
        return Objects.requireNonNull(images.get(node));
    }

    HomeImage empty() {
        return empty;
    }

    private Image take(TarnNode node) {
        BitSet rows = history.promised(node);
        network.freeze(node);
        try {
            return new Image(new HomeImage(node), rows);
        } finally {
            network.thaw(node);
        }
    }

    @Override
    public void close() {
        empty.close();
        images.values().forEach(image -> image.files().close());
    }
}
