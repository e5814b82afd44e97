package tarn.intake.blob;

import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;

/**
 * The blobs whose hashes occur in the text of a node's tables, as a Bloom filter of fixed size. It may take a blob for
 * named that is not, but with another seed it errs on others.
 */
final class NamedBlobs {
    private static final int BITS_LOG = 24;
    private static final int HASH_LENGTH = 32;
    private static final Pattern HASH = Pattern.compile("[0-9a-f]{" + HASH_LENGTH + "}(?![0-9a-f])");
    private static final Expr LONG_ENOUGH = new Expr.Literal(ColumnType.TEXT, "_".repeat(HASH_LENGTH) + "%");

    private final BitSet bits = new BitSet();
    private final long seed;

    NamedBlobs(long seed) {
        this.seed = seed;
    }

    /** Reads every table, since a statement or a materialized view may have copied a name to any of them. */
    void addFrom(DatabaseCatalog databases, Cancellation cancellation) {
        for (Database database : databases.connected()) {
            for (String table : List.copyOf(databases.tables(database.name()))) {
                for (Column column : databases
                        .schema(database.name(), table)
                        .orElse(Schema.EMPTY)
                        .columns()) {
                    if (column.type().text() && !Column.isSystem(column.name())) {
                        Expr text = Expr.column(column);
                        Fragment values = new Fragment(
                                table,
                                Expr.test(Op.LIKE, text, LONG_ENOUGH),
                                new Fragment.Select(List.of(text), List.of(), Fragment.Select.ALL));
                        databases.scanIncludingHeldBack(database.name(), values, cancellation, this::add);
                    }
                }
            }
        }
    }

    boolean mayContain(String fileName) {
        Matcher hash = HASH.matcher(fileName);
        return !hash.lookingAt() || bits.get(bitOf(hash.group()));
    }

    private boolean add(Block block) {
        for (int row = 0; row < block.rows(); row++) {
            Matcher hash = HASH.matcher(String.valueOf(block.vectors().get(0).get(row)));
            while (hash.find()) {
                bits.set(bitOf(hash.group()));
            }
        }
        return true;
    }

    private int bitOf(String hash) {
        return (int) ((Long.parseUnsignedLong(hash, 0, HASH_LENGTH / 2, 16) * (seed | 1)) >>> (Long.SIZE - BITS_LOG));
    }
}
