package tarn.kit.receipt;

import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import tarn.api.command.Cancellation;
import tarn.api.store.Receipt;

/** Streams receipts a page at a time. A page is read only when the stream reaches it, so a search can stop early. */
public final class ReceiptPager {
    /** Small, because most searches want only a few receipts. */
    static final int FIRST_PAGE_SIZE = 128;

    static final int PAGE_SIZE = 2_000;

    private ReceiptPager() {}

    /** A store's query for one page. */
    @FunctionalInterface
    public interface PageQuery<T> {
        /** Returns up to {@code limit} entries that follow the key. */
        List<T> read(long key, int limit);
    }

    private record ReceiptPage<T>(List<T> entries, long afterKey, int limit) {}

    /** Walks {@link tarn.api.store.Storage#changes} from the oldest commit. */
    public static Stream<Receipt.Change> inCommitOrder(PageQuery<Receipt.Change> changes, Cancellation cancellation) {
        return walk(changes, 0, Comparator.naturalOrder(), Receipt.Change::sequence, cancellation);
    }

    /** Walks {@link tarn.api.store.Store#receiptsBefore} from the greatest batch id. */
    public static Stream<Receipt> newestFirst(PageQuery<Receipt> receiptsBefore, Cancellation cancellation) {
        return walk(
                receiptsBefore,
                Long.MAX_VALUE,
                Comparator.reverseOrder(),
                receipt -> receipt.batch().id(),
                cancellation);
    }

    private static <T> Stream<T> walk(
            PageQuery<T> query,
            long firstKey,
            Comparator<Long> order,
            ToLongFunction<T> keyOf,
            Cancellation cancellation) {
        cancellation.check();
        ReceiptPage<T> first = new ReceiptPage<>(query.read(firstKey, FIRST_PAGE_SIZE), firstKey, FIRST_PAGE_SIZE);
        return Stream.iterate(first, page -> !page.entries().isEmpty(), page -> {
                    long key =
                            keyOf.applyAsLong(page.entries().get(page.entries().size() - 1));
                    // A damaged index can lead back to an earlier key, and the walk would never end.
                    if (page.entries().size() < page.limit() || order.compare(key, page.afterKey()) <= 0) {
                        return new ReceiptPage<T>(List.of(), key, PAGE_SIZE);
                    }
                    cancellation.check();
                    return new ReceiptPage<>(query.read(key, PAGE_SIZE), key, PAGE_SIZE);
                })
                .flatMap(page -> page.entries().stream());
    }
}
