package tarn.api.access;

import org.osgi.annotation.versioning.ConsumerType;

/** Whiteboard: work that goes on with a user's rights, and must stop when they end. */
@ConsumerType
public interface AccountListener {
    /** A user was changed or removed. The command that did it returns after this. */
    void accountsChanged();
}
