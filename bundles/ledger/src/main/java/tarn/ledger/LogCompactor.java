package tarn.ledger;

import java.util.List;
import org.osgi.service.component.annotations.Component;
import tarn.api.ledger.LedgerCompactor;
import tarn.api.ledger.LedgerSync.Entry;

/** Replaces the beginning of the masters' log by the policies and drops that it comes to. */
@Component(immediate = true)
public final class LogCompactor implements LedgerCompactor {
    @Override
    public List<String> compact(List<Entry> beginning) {
        Book book = new Book();
        beginning.forEach(entry -> book.confirm(Change.read(entry)));
        return LedgerRefill.whole(book).stream()
                .map(change -> change.entry().change())
                .toList();
    }
}
