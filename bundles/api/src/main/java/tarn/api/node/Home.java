package tarn.api.node;

import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** The node's directory tree. */
@ProviderType
@ProvidedBy("tarn.node")
public interface Home {
    /** A file in the keys directory. If it is missing, or has another inode than before, the home is a copy. */
    String IDENTITY_MARKER = "home.id";

    /** An absolute directory that exists. {@code create work directories} can move the tree, so ask at each use. */
    Path directory(WorkDirectory which);

    /**
     * Resolves a path that a user gave, which need not exist yet.
     *
     * @throws tarn.api.error.TarnException {@code FORBIDDEN} if it leads, links included, outside {@code data/} and
     *     {@code blockchain/}, or to keys, databases or a spool
     */
    Path confine(String path);
}
