package tarn.api.message;

import java.time.Duration;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** The connections to MQTT brokers, which pass what they receive to the {@link MessageReceiver}. */
@ProviderType
@ProvidedBy("tarn.msgclient.mqtt")
public interface BrokerConnections {
    /** Holds exactly these subscriptions from now on. The session of one that is left out is ended at its broker. */
    void setSubscriptions(List<TopicSubscription> subscriptions);

    /** How a session stands, once its first attempt to connect has ended or patience has. */
    SessionStatus status(String session, Duration timeout);

    /**
     * The state of a subscription.
     *
     * @param refused whether the broker or its certificate said no, which trying again will hardly change
     */
    record SessionStatus(boolean subscribed, boolean refused, String details) {}
}
