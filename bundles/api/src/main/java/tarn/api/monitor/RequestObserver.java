package tarn.api.monitor;

import org.osgi.annotation.versioning.ConsumerType;

/** Whiteboard: told of each finished REST request. */
@ConsumerType
public interface RequestObserver {
    /** The kind is one of put, data, sql, command and other. */
    void finished(String kind, int status, long nanos);
}
