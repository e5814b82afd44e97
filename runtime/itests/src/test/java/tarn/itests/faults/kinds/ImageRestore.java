package tarn.itests.faults.kinds;

import java.util.List;
import tarn.itests.harness.TarnNode;

/** A node is killed, and starts on an earlier image of its home. */
final class ImageRestore implements Fault {
    private final FaultContext on;
    private final TarnNode node;
    private final boolean inPlace;

    /** Without this the image grows older, and is restored more than once. */
    private final boolean renewImage;

    ImageRestore(FaultContext on, TarnNode node, boolean inPlace) {
        this.on = on;
        this.node = node;
        this.inPlace = inPlace;
        this.renewImage = on.random().nextBoolean();
    }

    TarnNode node() {
        return node;
    }

    @Override
    public List<TarnNode> victims() {
        return List.of(node);
    }

    @Override
    public List<TarnNode> nodesLosingData() {
        return List.of(node);
    }

    @Override
    public void begin() {
        ImageStore.Image image = on.images().of(node);
        on.damage(node, image.rows(), () -> {
            if (inPlace) {
                image.files().restoreInPlace(node);
            } else {
                image.files().copyTo(node);
            }
        });
    }

    @Override
    public void checkOutcome() {
        if (renewImage) {
            on.recovery().awaitCopies();
            on.images().renew(node);
        }
    }

    @Override
    public String toString() {
        return node.name() + (inPlace ? " in place" : " as a copy");
    }
}
