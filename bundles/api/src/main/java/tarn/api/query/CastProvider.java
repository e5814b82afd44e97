package tarn.api.query;

import org.osgi.annotation.versioning.ConsumerType;

/** Whiteboard: a cast that a bundle adds to SQL, written {@code column::name(argument)}. */
@ConsumerType
public interface CastProvider {
    String name();

    /** Casts one value: a Boolean, Long, Double, String or ZonedDateTime, both ways. The argument may be empty. */
    Object apply(Object value, String argument);
}
