package tarn.api.access;

import org.osgi.annotation.versioning.ConsumerType;

/** Whiteboard: is told when users change, so that background work can stop once its owner loses the right to it. */
@ConsumerType
public interface AccountListener {
    /** A user was changed or removed. The command that did it returns after this. */
    void accountsChanged();
}
