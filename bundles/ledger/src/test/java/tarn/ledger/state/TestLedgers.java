package tarn.ledger.state;

import java.util.List;
import tarn.api.net.Address;

/** Empty local ledgers for tests. */
public final class TestLedgers {
    static final List<Address> MASTERS = Address.parseList("127.0.0.1:1");

    private TestLedgers() {}

    public static LocalLedger standalone() {
        return new LocalLedger(LedgerSnapshot.EMPTY);
    }

    /** A ledger that follows {@link #MASTERS}, and has yet to read their log. */
    public static LocalLedger following() {
        LocalLedger ledger = standalone();
        ledger.follow(MASTERS);
        return ledger;
    }
}
