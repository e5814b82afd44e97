package tarn.query.engine;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Plan;
import tarn.api.store.Databases;
import tarn.api.store.Write;
import tarn.columns.codec.BlockCodec;
import tarn.columns.compute.Blocks;
import tarn.kit.Names;
import tarn.query.engine.print.Page;

/**
 * A result on its way to a table of {@code system_query}. It waits in a file until it is complete, so a query that fails
 * leaves an earlier table of that name as it was.
 */
final class KeptResult implements ResultSink, AutoCloseable {
    static final String DATABASE = "system_query";

    /** Two queries that keep their results under one name must not both add to the table. */
    private static final Object REPLACING = new Object();

    private final Path spool;
    private final ResultSink shown;
    private final BlockResult blocks = new BlockResult(this::spool);
    private OutputStream out = OutputStream.nullOutputStream();
    private List<String> names = List.of();

    /** The rows also go to {@code shown}. */
    KeptResult(Path directory, ResultSink shown) throws IOException {
        this.spool = Files.createTempFile(directory, "result", ".tmp");
        this.shown = shown;
    }

    @Override
    public void begin(List<Plan.ResultColumn> columns) throws IOException {
        names = columns.stream().map(column -> Names.normalise(column.name())).toList();
        if (Set.copyOf(names).size() < names.size()) {
            throw new TarnException(
                    ErrorCode.SQL_FAILURE,
                    "Two columns of the result would have one name in a table: " + names
                            + ". Give them aliases with AS.");
        }
        out.close();
        out = new BufferedOutputStream(Files.newOutputStream(spool));
        blocks.begin(columns);
        shown.begin(columns);
    }

    @Override
    public boolean accept(Page page) throws IOException {
        return blocks.accept(page) && shown.accept(page);
    }

    @Override
    public boolean sent() {
        return shown.sent();
    }

    private boolean spool(Block block) {
        try {
            BlockCodec.write(out, new Block(block.rows(), names, block.vectors()));
            return true;
        } catch (IOException failure) {
            throw TarnException.of("keep the result", failure);
        }
    }

    /** Replaces the table with the result. */
    void store(Databases databases, String table) throws IOException {
        BlockCodec.writeEnd(out);
        out.close();
        List<Column> typed = blocks.schema().columns();
        Schema schema = new Schema(IntStream.range(0, names.size())
                .mapToObj(i -> new Column(names.get(i), typed.get(i).type()))
                .toList());
        synchronized (REPLACING) {
            drop(databases, table);
            databases.write(
                    DATABASE, List.of(new Write(table, schema, reader -> read(schema, reader), List.of(), null)));
        }
    }

    static void drop(Databases databases, String table) {
        databases.ensure(DATABASE);
        if (databases.schema(DATABASE, table).isPresent()) {
            databases.dropTable(DATABASE, table);
        }
    }

    private void read(Schema schema, Consumer<Block> reader) {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(spool))) {
            BlockCodec.readAll(in, block -> {
                reader.accept(Blocks.conform(block, schema));
                return true;
            });
        } catch (IOException failure) {
            throw TarnException.of("keep the result", failure);
        }
    }

    @Override
    public void close() throws IOException {
        try {
            out.close();
        } finally {
            Files.deleteIfExists(spool);
        }
    }
}
