package tarn.msgclient.mqtt;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.ledger.Topology;
import tarn.api.load.Brokers;
import tarn.api.load.Inbox;
import tarn.api.load.Subscription;
import tarn.api.node.Home;
import tarn.api.wiring.Switchboard;
import tarn.kit.Worker;

/** Holds a link for each subscription. The MQTT library is not loaded until there is one. */
@Component(immediate = true, service = Brokers.class)
public final class BrokerLinks implements Brokers {
    private static final Duration WHILE_STARTING = Duration.ofMillis(20);

    private final Switchboard switchboard;
    private final Inbox inbox;
    private final Home home;
    private final Topology topology;
    private final Map<String, Link> links = new ConcurrentHashMap<>();
    private final Worker resumer = new Worker("mqtt-start", this::resume);
    private boolean told;

    @Activate
    public BrokerLinks(
            @Reference Switchboard switchboard,
            @Reference Home home,
            @Reference Inbox inbox,
            @Reference Topology topology) {
        this.switchboard = switchboard;
        this.home = home;
        this.inbox = inbox;
        this.topology = topology;
        resumer.start();
    }

    @Deactivate
    public void deactivate() {
        resumer.close();
        synchronized (this) {
            told = true;
            links.values().forEach(Link::stop);
            links.values().forEach(link -> link.close(false));
            links.clear();
        }
    }

    @Override
    public synchronized void follow(List<Subscription> subscriptions) {
        told = true;
        for (Link link : List.copyOf(links.values())) {
            Subscription old = link.subscription();
            if (!subscriptions.contains(old)) {
                links.remove(old.session());
                link.close(subscriptions.stream()
                        .noneMatch(kept -> kept.session().equals(old.session())
                                && kept.filter().equals(old.filter())));
            }
        }
        for (Subscription subscription : subscriptions) {
            links.computeIfAbsent(subscription.session(), session -> new Link(subscription, inbox, home));
        }
    }

    @Override
    public Status status(String session, Duration patience) {
        Link link = links.get(session);
        return link == null ? new Status(false, false, "starting") : link.status(patience);
    }

    /** Takes up the saved subscriptions after a start or an update, unless newer ones have been given meanwhile. */
    private Duration resume() throws InterruptedException {
        switchboard.awaitStart();
        if (!switchboard.provides(Inbox.class)) {
            return Duration.ofSeconds(1);
        }
        // The ledger may yet find that this home is a copy, and that the saved sessions are another node's.
        if (topology.ledgerState() == Topology.LedgerState.STARTING) {
            return WHILE_STARTING;
        }
        List<Subscription> saved = inbox.subscriptions();
        synchronized (this) {
            if (!told) {
                follow(saved);
            }
        }
        resumer.close();
        return Duration.ZERO;
    }
}
