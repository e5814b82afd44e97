package tarn.api.message;

import java.time.Duration;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** The connections to MQTT brokers, which pass what they receive to the {@link MessageReceiver}. */
@ProviderType
@ProvidedBy("tarn.msgclient.mqtt")
public interface BrokerConnections {
    /** Replaces the set of subscriptions. The broker session of each one that is left out is ended. */
    void setSubscriptions(List<TopicSubscription> subscriptions);

    /** A session's status. Waits up to the timeout for its first attempt to connect. */
    SessionStatus status(String session, Duration timeout);

    /**
     * The state of a subscription.
     *
     * @param refused whether the broker refused, or its certificate is not trusted, so that a retry is unlikely to help
     */
    record SessionStatus(boolean subscribed, boolean refused, String details) {}
}
