package tarn.publisher;

import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteDataSource;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.Delivery;
import tarn.jdbc.Session;

/** The spool's SQLite file, and the running totals of what is in it. Only the totals may be read by other threads. */
final class SpoolTables implements AutoCloseable {
    private static final int FORMAT = 2;
    private static final List<String> SCHEMA = List.of(
            """
            create table batch (
                id integer primary key autoincrement, dbms text, tbl text, target text, key text, repeatable integer,
                streaming integer, source text, instructions text, zone text, file text, rows integer, bytes integer)""",
            "create index batch_lane on batch (dbms, tbl, target)",
            "create index batch_key on batch (key) where repeatable",
            "create table piece (batch integer, body blob)",
            "create index piece_batch on piece (batch)",
            "create table sent (dbms text, tbl text, key text, target text, unique (key, dbms, tbl))");

    /** What version 2 adds: the count of all the rows that were ever taken. */
    private static final List<String> COUNTER = List.of(
            "create table taken (rows integer)", "insert into taken values (0)", "pragma user_version = " + FORMAT);

    private final Session session;
    private final Map<Lane, Amount> waiting = new ConcurrentHashMap<>();
    private volatile Amount total = Amount.NONE;
    private long taken;
    private long takenUncommitted;

    SpoolTables(Path file) throws SQLException {
        SQLiteDataSource source = new SQLiteDataSource();
        source.setUrl("jdbc:sqlite:" + file.toUri());
        source.getConfig().setGetGeneratedKeys(false);
        session = new Session(source.getConnection());
        try {
            long format = session.number("pragma user_version");
            if (format > FORMAT) {
                throw new TarnException(
                        ErrorCode.NEWER_FORMAT,
                        "The spool %s has format %d, and this node reads up to %d. Upgrade the node."
                                .formatted(file, format, FORMAT));
            }
            session.execute("pragma auto_vacuum = full");
            session.execute("pragma journal_mode = wal");
            session.execute("pragma synchronous = full");
            if (format < FORMAT) {
                begin();
                for (String statement : format == 0
                        ? Stream.concat(SCHEMA.stream(), COUNTER.stream()).toList()
                        : COUNTER) {
                    session.execute(statement);
                }
                commit();
            }
            taken = session.number("select rows from taken");
            recount();
        } catch (SQLException | RuntimeException failure) {
            session.close();
            throw failure;
        }
    }

    Map<Lane, Amount> waiting() {
        return Collections.unmodifiableMap(waiting);
    }

    Amount total() {
        return total;
    }

    void begin() throws SQLException {
        session.update("begin");
    }

    void commit() throws SQLException {
        if (takenUncommitted > 0) {
            session.update("update taken set rows = ?", taken + takenUncommitted);
        }
        session.update("commit");
        taken += takenUncommitted;
        takenUncommitted = 0;
    }

    /** How many rows the spool has ever committed. */
    long taken() {
        return taken;
    }

    /** Adds a batch whose body, unless it is in a file, is still to be {@linkplain #append appended}. */
    long insert(Lane lane, Delivery delivery, String key, boolean repeatable, String file, Amount amount)
            throws SQLException {
        long id = session.list(
                        "insert into batch values (null, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) returning id",
                        row -> row.getLong(1),
                        lane.dbms(),
                        lane.table(),
                        lane.targetText(),
                        key,
                        repeatable,
                        delivery.streaming(),
                        delivery.source(),
                        delivery.instructions(),
                        delivery.zone().getId(),
                        file,
                        amount.rows(),
                        amount.bytes())
                .get(0);
        count(lane, amount);
        takenUncommitted += amount.rows();
        return id;
    }

    void append(long batch, byte[] body) throws SQLException {
        session.update("insert into piece values (?, ?)", batch, body);
    }

    void grow(long batch, Lane lane, Amount more) throws SQLException {
        session.update(
                "update batch set rows = rows + ?, bytes = bytes + ? where id = ?", more.rows(), more.bytes(), batch);
        count(lane, more);
        takenUncommitted += more.rows();
    }

    List<SpooledBatch> oldest(Lane lane, int limit) throws SQLException {
        return session.list(
                """
                select id, streaming, source, instructions, zone, key, repeatable, rows, bytes, file
                from batch where dbms = ? and tbl = ? and target = ? order by id limit ?""",
                row -> new SpooledBatch(
                        row.getLong(1),
                        lane,
                        new Delivery(
                                lane.dbms(),
                                lane.table(),
                                row.getBoolean(2),
                                row.getString(3),
                                row.getString(4),
                                ZoneId.of(row.getString(5)),
                                row.getString(6)),
                        row.getBoolean(7),
                        new Amount(1, row.getLong(8), row.getLong(9)),
                        row.getString(10)),
                lane.dbms(),
                lane.table(),
                lane.targetText(),
                limit);
    }

    /** The pieces of a batch as one body, a line end apart. */
    byte[] body(SpooledBatch batch) throws SQLException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        for (byte[] piece : session.list(
                "select body from piece where batch = ? order by rowid", row -> row.getBytes(1), batch.id())) {
            if (body.size() > 0) {
                body.write('\n');
            }
            body.writeBytes(piece);
        }
        return body.toByteArray();
    }

    SpooledBatch assign(SpooledBatch batch, @Nullable Target target) throws SQLException {
        SpooledBatch moved = batch.to(target);
        session.update("update batch set target = ? where id = ?", moved.lane().targetText(), batch.id());
        count(batch.lane(), batch.amount().negated());
        count(moved.lane(), batch.amount());
        return moved;
    }

    void remove(SpooledBatch batch) throws SQLException {
        session.update("delete from piece where batch = ?", batch.id());
        session.update("delete from batch where id = ?", batch.id());
        count(batch.lane(), batch.amount().negated());
    }

    boolean holds(Lane lane, String key) throws SQLException {
        String sql = "select 1 from batch indexed by batch_key where repeatable and key = ? and dbms = ? and tbl = ?";
        return !session.list(sql, row -> true, key, lane.dbms(), lane.table()).isEmpty();
    }

    /** Notes where a body went, and forgets all but the latest {@code kept} such notes. */
    void remember(SpooledBatch batch, long kept) throws SQLException {
        Lane lane = batch.lane();
        session.update(
                "insert or replace into sent values (?, ?, ?, ?)",
                lane.dbms(),
                lane.table(),
                batch.key(),
                lane.targetText());
        session.update("delete from sent where rowid <= last_insert_rowid() - ?", kept);
    }

    Optional<Target> sentTo(Lane lane, String key) throws SQLException {
        String sql = "select target from sent where key = ? and dbms = ? and tbl = ?";
        return session.first(sql, row -> Target.parse(row.getString(1)), key, lane.dbms(), lane.table());
    }

    long lastId() throws SQLException {
        return session.number("select coalesce(max(id), 0) from batch");
    }

    Set<String> files() throws SQLException {
        return Set.copyOf(session.list("select file from batch where file <> ''", row -> row.getString(1)));
    }

    @Override
    public void close() throws SQLException {
        session.close();
    }

    private void recount() throws SQLException {
        session.list(
                        "select dbms, tbl, target, count(*), sum(rows), sum(bytes) from batch group by 1, 2, 3",
                        row -> Map.entry(
                                Lane.read(row.getString(1), row.getString(2), row.getString(3)),
                                new Amount(row.getLong(4), row.getLong(5), row.getLong(6))))
                .forEach(lane -> count(lane.getKey(), lane.getValue()));
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // One thread writes.
    private void count(Lane lane, Amount change) {
        waiting.merge(lane, change, (had, more) -> had.batches() + more.batches() == 0 ? null : had.plus(more));
        total = total.plus(change);
    }
}
