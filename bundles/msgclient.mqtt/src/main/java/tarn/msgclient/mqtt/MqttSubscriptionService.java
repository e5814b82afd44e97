package tarn.msgclient.mqtt;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.ledger.NetworkTopology;
import tarn.api.message.BrokerConnections;
import tarn.api.message.MessageReceiver;
import tarn.api.message.TopicSubscription;
import tarn.api.node.Home;
import tarn.api.wiring.Switchboard;
import tarn.kit.Worker;

/** Runs an {@link MqttSubscriber} for each subscription. The MQTT library is not loaded until there is one. */
@Component(immediate = true, service = BrokerConnections.class)
public final class MqttSubscriptionService implements BrokerConnections {
    private static final Duration STARTUP_POLL_INTERVAL = Duration.ofMillis(20);

    private final Switchboard switchboard;
    private final MessageReceiver receiver;
    private final Home home;
    private final NetworkTopology topology;
    private final Map<String, MqttSubscriber> subscribers = new ConcurrentHashMap<>();
    private final Worker resumer = new Worker("mqtt-start", this::resumeSavedSubscriptions);
    private boolean subscriptionsSet;

    @Activate
    public MqttSubscriptionService(
            @Reference Switchboard switchboard,
            @Reference Home home,
            @Reference MessageReceiver receiver,
            @Reference NetworkTopology topology) {
        this.switchboard = switchboard;
        this.home = home;
        this.receiver = receiver;
        this.topology = topology;
        resumer.start();
    }

    @Deactivate
    public void deactivate() {
        resumer.close();
        synchronized (this) {
            subscriptionsSet = true;
            subscribers.values().forEach(MqttSubscriber::stop);
            subscribers.values().forEach(subscriber -> subscriber.close(false));
            subscribers.clear();
        }
    }

    @Override
    public synchronized void setSubscriptions(List<TopicSubscription> subscriptions) {
        subscriptionsSet = true;
        for (MqttSubscriber subscriber : List.copyOf(subscribers.values())) {
            TopicSubscription old = subscriber.subscription();
            if (!subscriptions.contains(old)) {
                subscribers.remove(old.session());
                subscriber.close(subscriptions.stream()
                        .noneMatch(kept -> kept.session().equals(old.session())
                                && kept.filter().equals(old.filter())));
            }
        }
        for (TopicSubscription subscription : subscriptions) {
            subscribers.computeIfAbsent(
                    subscription.session(), session -> new MqttSubscriber(subscription, receiver, home));
        }
    }

    @Override
    public SessionStatus status(String session, Duration timeout) {
        MqttSubscriber subscriber = subscribers.get(session);
        return subscriber == null ? new SessionStatus(false, false, "starting") : subscriber.status(timeout);
    }

    /** Resumes the saved subscriptions after a start or an update, unless newer ones have been set meanwhile. */
    private Duration resumeSavedSubscriptions() throws InterruptedException {
        switchboard.awaitStart();
        if (!switchboard.provides(MessageReceiver.class)) {
            return Duration.ofSeconds(1);
        }
        // The ledger may yet find that this home is a copy, and that the saved sessions are another node's.
        if (topology.ledgerState() == NetworkTopology.LedgerState.STARTING) {
            return STARTUP_POLL_INTERVAL;
        }
        List<TopicSubscription> saved = receiver.subscriptions();
        synchronized (this) {
            if (!subscriptionsSet) {
                setSubscriptions(saved);
            }
        }
        resumer.close();
        return Duration.ZERO;
    }
}
