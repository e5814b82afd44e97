package tarn.store.columnar;

import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.api.store.Database;
import tarn.api.store.Store;
import tarn.columns.testing.ChangeContract;

class ColumnarFileContractTest extends ChangeContract {
    @RegisterExtension
    final ColumnarStoreFixture subject = new ColumnarStoreFixture(false);

    @Override
    protected Store store() {
        return subject.store();
    }

    @Override
    protected Database database() {
        return subject.database();
    }

    @Override
    protected void replaceStore() {
        subject.restart();
    }
}
