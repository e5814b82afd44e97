package tarn.query.engine.output;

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
import tarn.api.sql.QueryPlan.ResultColumn;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.Write;
import tarn.columns.codec.BlockCodec;
import tarn.columns.vector.BlockOps;
import tarn.kit.schema.IdentifierRules;

/**
 * Stores a result as a table of {@code system_query}. The rows are spooled to a file until the query succeeds, so a
 * failed query leaves an earlier table of that name unchanged.
 */
public final class TableResultSink implements ResultSink, AutoCloseable {
    public static final String DATABASE = "system_query";

    /** Makes the drop and the write atomic, so that two queries that use one table name do not mix their rows. */
    private static final Object REPLACE_LOCK = new Object();

    private final Path spoolFile;
    private final ResultSink downstream;
    private final BlockResultSink blocks = new BlockResultSink(this::appendToSpool);
    private OutputStream out = OutputStream.nullOutputStream();
    private List<String> names = List.of();

    /** The rows also go to {@code downstream}. */
    public TableResultSink(Path directory, ResultSink downstream) throws IOException {
        this.spoolFile = Files.createTempFile(directory, "result", ".tmp");
        this.downstream = downstream;
    }

    @Override
    public void begin(List<ResultColumn> columns) throws IOException {
        names = columns.stream()
                .map(column -> IdentifierRules.normalise(column.name()))
                .toList();
        if (Set.copyOf(names).size() < names.size()) {
            throw new TarnException(
                    ErrorCode.SQL_FAILURE,
                    "Two columns of the result would have one name in a table: " + names
                            + ". Give them aliases with AS.");
        }
        out.close();
        out = new BufferedOutputStream(Files.newOutputStream(spoolFile));
        blocks.begin(columns);
        downstream.begin(columns);
    }

    @Override
    public boolean accept(ResultPage page) throws IOException {
        return blocks.accept(page) && downstream.accept(page);
    }

    @Override
    public boolean hasSentRows() {
        return downstream.hasSentRows();
    }

    private boolean appendToSpool(Block block) {
        try {
            BlockCodec.write(out, new Block(block.rows(), names, block.vectors()));
            return true;
        } catch (IOException failure) {
            throw TarnException.of("keep the result", failure);
        }
    }

    public void replaceTable(DatabaseCatalog databases, String table) throws IOException {
        BlockCodec.writeEnd(out);
        out.close();
        List<Column> typed = blocks.schema().columns();
        Schema schema = new Schema(IntStream.range(0, names.size())
                .mapToObj(i -> new Column(names.get(i), typed.get(i).type()))
                .toList());
        synchronized (REPLACE_LOCK) {
            dropTable(databases, table);
            databases.write(
                    DATABASE, List.of(new Write(table, schema, reader -> readSpool(schema, reader), List.of(), null)));
        }
    }

    public static void dropTable(DatabaseCatalog databases, String table) {
        databases.ensureConnected(DATABASE);
        if (databases.schema(DATABASE, table).isPresent()) {
            databases.dropTable(DATABASE, table);
        }
    }

    private void readSpool(Schema schema, Consumer<Block> reader) {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(spoolFile))) {
            BlockCodec.readAll(in, block -> {
                reader.accept(BlockOps.conform(block, schema));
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
            Files.deleteIfExists(spoolFile);
        }
    }
}
