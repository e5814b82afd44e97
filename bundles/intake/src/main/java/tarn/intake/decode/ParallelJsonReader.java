package tarn.intake.decode;

import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import tarn.api.error.TarnException;
import tarn.api.load.BufferedBody;
import tarn.intake.body.IntakeMemory.RowReservation;
import tarn.intake.json.JsonParserConfig;
import tarn.intake.json.JsonRowCursor;
import tarn.intake.rows.ParsePass;
import tarn.intake.rows.RowTooLargeException;
import tarn.intake.rows.TableRows;

/**
 * Parses a large body on several threads. The request's thread reads from the front while worker threads claim splits
 * from the back, until they meet.
 *
 * <p>The workers' rows are used only if each split is valid JSON by itself and all its rows fit the table's current
 * types. Otherwise the request's thread reads to the end. So that thread alone finds syntax errors, rejected rows and
 * new columns, and finds them in order.
 */
final class ParallelJsonReader {
    private static final int MIN_SPLIT_BYTES = 64 << 10;
    private static final int SPLITS_PER_THREAD = 4;

    private final BufferedBody body;
    private final JsonParserConfig parserConfig;
    private final TableRows table;
    private final ParserThreads parserThreads;
    private final List<SplitPoint> splitPoints;
    private final NavigableMap<Integer, ParsedSplit> splitsByIndex = new ConcurrentSkipListMap<>();

    /** The split points from this index up to {@link #firstFromBack} are unclaimed. */
    private int nextFromFront;

    private int firstFromBack;
    private volatile boolean abandoned;

    private record ParsedSplit(ParsePass pass, RowReservation memory) {}

    private ParallelJsonReader(
            BufferedBody body,
            JsonParserConfig parserConfig,
            TableRows table,
            ParserThreads parserThreads,
            List<SplitPoint> splitPoints) {
        this.body = body;
        this.parserConfig = parserConfig;
        this.table = table;
        this.parserThreads = parserThreads;
        this.splitPoints = splitPoints;
        this.firstFromBack = splitPoints.size();
    }

    /** Reads a body into a table, in parallel if it is large enough and cores are idle. */
    static void read(
            BufferedBody body, JsonParserConfig parserConfig, TableSink.SinkTable table, ParserThreads parserThreads)
            throws IOException {
        int threadCount = parserThreads.threadsPerRequest();
        int count = (int) Math.min(body.size() / MIN_SPLIT_BYTES, (long) SPLITS_PER_THREAD * threadCount);
        boolean worthSplitting = count >= SPLITS_PER_THREAD && threadCount > 1 && parserConfig.isDefault();
        try (JsonBodyReader mainReader = new JsonBodyReader(body, parserConfig, table)) {
            if (!worthSplitting
                    || !new ParallelJsonReader(
                                    body,
                                    parserConfig,
                                    table.byRowNumber(),
                                    parserThreads,
                                    SplitPoint.find(body, count))
                            .readInParallel(mainReader, threadCount)) {
                mainReader.readBefore(Long.MAX_VALUE);
            }
        }
    }

    /** Returns whether the table has all the rows. If not, it has none of the workers' rows. */
    private boolean readInParallel(JsonBodyReader mainReader, int threadCount) throws IOException {
        try {
            parserThreads
                    .runner()
                    .run(threadCount, threadIndex -> runThread(threadIndex, mainReader), () -> abandoned = true);
            if (abandoned || firstFromBack == splitPoints.size() || !mainReader.isAt(splitPoints.get(firstFromBack))) {
                return false;
            }
            splitsByIndex.values().forEach(split -> table.append(split.pass().table(table.target())));
            return true;
        } finally {
            splitsByIndex.values().forEach(split -> split.memory().close());
            for (ParsedSplit split : splitsByIndex.values()) {
                split.pass().close();
            }
        }
    }

    private void runThread(int threadIndex, JsonBodyReader mainReader) throws IOException {
        if (threadIndex > 0) {
            for (int split = claimFromBack(); split >= 0; split = claimFromBack()) {
                readSplit(split);
            }
            return;
        }
        for (SplitPoint split : splitPoints) {
            mainReader.readBefore(split.start());
            if (!claimFromFront()) {
                return;
            }
        }
    }

    private synchronized boolean claimFromFront() {
        return nextFromFront++ < firstFromBack;
    }

    /** Returns the split's index, or -1 if none is left or there is no spare memory for it. */
    private synchronized int claimFromBack() {
        RowReservation memory = abandoned || nextFromFront >= firstFromBack
                ? null
                : parserThreads.budget().tryReserveForRows(body.size() / splitPoints.size());
        if (memory == null) {
            return -1;
        }
        splitsByIndex.put(--firstFromBack, new ParsedSplit(table.newSplitPass(memory.amount()), memory));
        return firstFromBack;
    }

    private void readSplit(int index) {
        ParsePass pass = Objects.requireNonNull(splitsByIndex.get(index)).pass();
        TableRows rows = pass.table(table.target());
        JsonRowDecoder decoder = new JsonRowDecoder(rows, parserConfig);
        SplitPoint next = index + 1 < splitPoints.size() ? splitPoints.get(index + 1) : null;
        try (JsonRowCursor cursor = parserConfig.open(SplitPoint.openSplit(body, splitPoints.get(index), next))) {
            while (!abandoned && cursor.next()) {
                decoder.readRow(cursor.parser());
                if (rows.endRow() != null || !pass.typesAreStable()) {
                    abandoned = true;
                }
            }
            pass.finish();
        } catch (IOException | TarnException | RowTooLargeException notSelfContained) {
            abandoned = true;
        }
    }
}
