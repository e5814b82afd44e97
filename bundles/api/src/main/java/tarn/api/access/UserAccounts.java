package tarn.api.access;

import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.command.Caller;
import tarn.api.wiring.ProvidedBy;

/** This node's users, for every port that lets callers in. */
@ProviderType
@ProvidedBy("tarn.http")
public interface UserAccounts {
    /** Whether the node has users. Without any, it serves only loopback callers, and those without credentials. */
    boolean hasUsers();

    /** A user with the rights that it has now. */
    Optional<Caller> find(String name);

    /** The user, if the password is right. The first check is slow. After many wrong guesses it throws {@code BUSY}. */
    Optional<Caller> authenticateByPassword(String name, String password);

    Optional<Caller> authenticateByToken(String token);
}
