package tarn.api.monitor;

import org.osgi.annotation.versioning.ConsumerType;

/** Whiteboard: told of each finished REST request and query. */
@ConsumerType
public interface RequestObserver {
    /** The kind is one of put, data, sql, command and other. */
    void finished(String kind, int status, long nanos);

    /** A query that began on this node has ended, whether it came by REST or not. */
    default void queryFinished(long nanos) {}
}
