package tarn.kit.function;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.function.FunctionCatalog;
import tarn.api.function.FunctionLibrary;
import tarn.api.wiring.Switchboard;

/** Lends a query the functions of this node's libraries. An update of a library waits until the query has ended. */
public final class FunctionLender {
    private final Switchboard switchboard;
    private volatile @Nullable CachedCatalog cached;

    private record CachedCatalog(List<FunctionLibrary> libraries, FunctionCatalog catalog) {}

    /** Work that may call the catalog's functions until it returns. */
    public interface FunctionUser {
        void run(FunctionCatalog functions) throws IOException;
    }

    public FunctionLender(Switchboard switchboard) {
        this.switchboard = switchboard;
    }

    public void lend(FunctionUser user) throws IOException {
        try {
            boolean ran = false;
            while (!ran) {
                ran = borrowFrom(switchboard.all(FunctionLibrary.class), 0, user);
            }
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
    }

    /** Returns false, with the work not run, if a library was replaced meanwhile. */
    @SuppressWarnings("ReferenceEquality") // The switchboard returns the same list until then.
    private boolean borrowFrom(List<FunctionLibrary> libraries, int next, FunctionUser user) {
        if (next < libraries.size()) {
            boolean[] ran = {false};
            libraries.get(next).lend(() -> ran[0] = borrowFrom(libraries, next + 1, user));
            return ran[0];
        }
        if (switchboard.all(FunctionLibrary.class) != libraries) {
            return false;
        }
        CachedCatalog current = cached;
        if (current == null || current.libraries() != libraries) {
            current = new CachedCatalog(
                    libraries,
                    new FunctionCatalog(libraries.stream()
                            .flatMap(library -> library.functions().stream())
                            .toList()));
            cached = current;
        }
        try {
            user.run(current.catalog());
            return true;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
