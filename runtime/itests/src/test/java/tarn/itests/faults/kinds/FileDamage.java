package tarn.itests.faults.kinds;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import tarn.itests.harness.TarnNode;

/** A member ends, one of its database's files is changed, and it starts again. It must repair itself. */
abstract class FileDamage implements Fault {
    private static final String DATABASE = "AnyLog-Network/data/dbms/" + TarnNode.DBMS + ".dbms";

    private final FaultContext on;
    private final TarnNode node;
    private final String suffix;
    private final Random random;
    private String done = "";

    /** @param suffix what the file's name adds to the database's */
    FileDamage(FaultContext on, String suffix) {
        this.on = on;
        this.node = on.anyOperator();
        this.suffix = suffix;
        this.random = new Random(on.random().nextLong());
    }

    /** Whether to stop the node in good order, which moves SQLite's log into the database. */
    abstract boolean cleanStop();

    /** Returns what it did. */
    abstract String damage(RandomAccessFile file, Random random) throws IOException;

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
        if (cleanStop()) {
            on.network().stop(node);
        }
        on.damage(node, new BitSet(), () -> {
            try (RandomAccessFile file =
                    new RandomAccessFile(node.home().resolve(DATABASE + suffix).toFile(), "rw")) {
                done = ", " + damage(file, random);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    @Override
    public void checkOutcome() {
        on.recovery().awaitUndamaged(node);
    }

    @Override
    public String toString() {
        return node.name() + done;
    }
}
