package tarn.node.log;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.command.Caller;
import tarn.api.command.Reply;
import tarn.api.node.ErrorLog;
import tarn.api.wiring.Switchboard;
import tarn.node.dictionary.NodeDictionary;

/** The latest errors, for {@code get error log}. They are kept in memory and survive bundle updates. */
@Component(
        immediate = true,
        service = {ErrorLog.class, InMemoryErrorLog.class})
public final class InMemoryErrorLog implements ErrorLog {
    private static final Logger LOG = LoggerFactory.getLogger(InMemoryErrorLog.class);
    private static final List<String> TITLES = List.of("ID", "Count", "Time", "Text");
    private static final int ID = 0;
    private static final int COUNT = 1;
    private static final int TEXT = 3;
    private static final int MAX_ENTRIES = 500;
    private static final int MAX_TEXT_LENGTH = 2_000;

    /** Each row has the cells of {@link #TITLES} and then a viewer key. Retained, so it holds only JDK types. */
    private final Deque<List<Object>> rows;

    private final NodeDictionary dictionary;

    @Activate
    public InMemoryErrorLog(@Reference Switchboard switchboard, @Reference NodeDictionary dictionary) {
        this.rows = switchboard.retain("node.errors", ArrayDeque::new);
        this.dictionary = dictionary;
    }

    @Override
    public void add(String text) {
        String masked = dictionary.mask(text);
        // A failure that repeats, as in a retry loop, is counted but reaches the log file only once.
        if (append(masked)) {
            LOG.warn("{}", masked);
        }
    }

    /** Adds already masked text without writing to the log file. Returns false if it repeats the last entry. */
    public boolean append(String masked) {
        return append(masked, Caller.OWNER);
    }

    /** Adds the error of a failed command. A confined caller is later shown only its own errors. */
    public boolean append(String masked, Caller caller) {
        String viewer = viewerKey(caller);
        String text = TableCellFormat.truncate(masked, MAX_TEXT_LENGTH);
        synchronized (rows) {
            List<Object> last = rows.peekLast();
            long id = last == null ? 0 : (Long) last.get(ID);
            String time = TableCellFormat.localTime(Instant.now());
            if (last != null && last.get(TEXT).equals(text) && viewerKeyOf(last).equals(viewer)) {
                rows.removeLast();
                rows.add(List.of(id, (Long) last.get(COUNT) + 1, time, text, viewer));
                return false;
            }
            if (rows.size() == MAX_ENTRIES) {
                rows.removeFirst();
            }
            rows.add(List.of(id + 1, 1L, time, text, viewer));
            return true;
        }
    }

    public Reply.Table toTable(Caller caller) {
        synchronized (rows) {
            return new Reply.Table(
                    TITLES,
                    rows.stream()
                            .filter(row ->
                                    !caller.confined() || viewerKeyOf(row).equals(viewerKey(caller)))
                            .map(row -> row.subList(0, TITLES.size()))
                            .toList());
        }
    }

    private static String viewerKey(Caller caller) {
        return caller.confined() ? caller.name() + " " + caller.databaseList() : "";
    }

    /** A row that an older version of this bundle left behind has no viewer key. */
    private static Object viewerKeyOf(List<Object> row) {
        return row.size() > TITLES.size() ? row.get(TITLES.size()) : "";
    }

    public void clear() {
        synchronized (rows) {
            rows.clear();
        }
    }
}
