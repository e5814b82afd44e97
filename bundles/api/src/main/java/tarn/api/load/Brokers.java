package tarn.api.load;

import java.time.Duration;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** The connections to MQTT brokers, which pass what they receive to the {@link Inbox}. */
@ProviderType
@ProvidedBy("tarn.msgclient.mqtt")
public interface Brokers {
    /** Holds exactly these subscriptions from now on. The session of one that is left out is ended at its broker. */
    void follow(List<Subscription> subscriptions);

    /** How a session stands, once its first attempt to connect has ended or patience has. */
    Status status(String session, Duration patience);

    /**
     * The state of a subscription.
     *
     * @param refused whether the broker or its certificate said no, which trying again will hardly change
     */
    record Status(boolean subscribed, boolean refused, String details) {}
}
