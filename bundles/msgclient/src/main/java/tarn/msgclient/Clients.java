package tarn.msgclient;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import tarn.api.command.Caller;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.Brokers;
import tarn.api.load.Subscription;
import tarn.api.node.Settings;
import tarn.api.node.Variables;
import tarn.kit.Digests;
import tarn.kit.Options;
import tarn.kit.Suggestions;

/** The declared message clients, saved as they change. Readers never wait. */
final class Clients {
    private static final String KIND = "msgclient";
    private static final int SUFFIX_DIGITS = 6;
    private static final Duration FIRST_CONNECTION = Duration.ofSeconds(5);

    private final Settings settings;
    private final Brokers brokers;
    private volatile View view;

    /** A topic, and the client that declared it. */
    record Route(Client client, Topic topic) {}

    private record View(List<Client> clients, Map<String, Route> posted, Map<String, Route> bySession) {
        static View of(List<Client> clients) {
            View view = new View(List.copyOf(clients), new LinkedHashMap<>(), new HashMap<>());
            for (Client client : clients) {
                for (Topic topic : client.topics()) {
                    if (client.broker() == null) {
                        view.posted.put(topic.name(), new Route(client, topic));
                    } else {
                        view.bySession.put(client.session(topic), new Route(client, topic));
                    }
                }
            }
            return view;
        }
    }

    Clients(Settings settings, Variables variables, Brokers brokers) {
        this.settings = settings;
        this.brokers = brokers;
        List<Client> saved = new ArrayList<>();
        settings.all(KIND).forEach((id, values) -> {
            // A copied home must leave the original's sessions to the original.
            String copy = settings.copyId();
            boolean inherited = !values.getOrDefault(Settings.COPY_ID, "").equals(copy);
            saved.add(Client.of(
                            Integer.parseInt(id),
                            values.getOrDefault("seed", "") + (inherited ? copy : ""),
                            Options.parse(values.getOrDefault("options", ""), variables))
                    .withIdSuffix(
                            inherited
                                    ? Digests.of(copy).substring(0, SUFFIX_DIGITS)
                                    : values.getOrDefault("suffix", "")));
        });
        saved.sort(Comparator.comparingInt(Client::id));
        view = View.of(saved);
    }

    List<Client> all() {
        return view.clients();
    }

    List<Subscription> subscriptions() {
        return all().stream().flatMap(client -> client.subscriptions().stream()).toList();
    }

    /** The route of a POST. Without a topic it is the first that was declared. */
    Route posted(Optional<String> topic, Caller caller) {
        Map<String, Route> routes = view.posted();
        Route route = topic.isPresent()
                ? routes.get(topic.get())
                : routes.values().stream().findFirst().orElse(null);
        if (route == null) {
            throw Rules.refusal("No message client takes "
                    + topic.map(name -> "the topic '" + name + "'").orElse("data")
                    + " by POST." + Suggestions.hint(topic.orElse(""), caller.confined() ? List.of() : routes.keySet())
                    + " Declare it with: run msg client where broker = rest and topic = (…)");
        }
        return route;
    }

    Route subscribed(String session) {
        Route route = view.bySession().get(session);
        if (route == null) {
            throw new TarnException(ErrorCode.NOT_AVAILABLE, "The message client has been stopped.");
        }
        return route;
    }

    /**
     * Starts a client, in the place of one whose topics it declares again. If its broker refuses it, nothing changes.
     *
     * @return what it still waits for, if anything
     */
    synchronized Optional<String> run(Options options, Consumer<Topic> check) {
        List<Client> before = all();
        int id = before.stream().mapToInt(Client::id).max().orElse(0) + 1;
        Client fresh = Client.of(id, UUID.randomUUID().toString(), options);
        fresh.topics().forEach(check);
        List<Client> replaced =
                before.stream().filter(older -> supersedes(fresh, older)).toList();
        Client client = replaced.isEmpty() ? fresh : fresh.replacing(replaced.get(0));
        List<Client> after = new ArrayList<>(before);
        after.removeAll(replaced);
        after.add(client);
        after.sort(Comparator.comparingInt(Client::id));
        try {
            show(after);
            Optional<String> waiting = awaitBroker(client);
            settings.put(
                    KIND,
                    Integer.toString(client.id()),
                    Map.of(
                            "options",
                            client.line(),
                            "seed",
                            client.seed(),
                            "suffix",
                            client.idSuffix(),
                            Settings.COPY_ID,
                            settings.copyId()));
            replaced.stream().skip(1).forEach(older -> settings.remove(KIND, Integer.toString(older.id())));
            return waiting;
        } catch (TarnException failure) {
            show(before);
            throw failure;
        }
    }

    synchronized void exit(List<Client> stopped) {
        stopped.forEach(client -> settings.remove(KIND, Integer.toString(client.id())));
        show(all().stream().filter(client -> !stopped.contains(client)).toList());
    }

    private void show(List<Client> clients) {
        List<Subscription> before = subscriptions();
        view = View.of(clients);
        if (!subscriptions().equals(before)) {
            brokers.follow(subscriptions());
        }
    }

    /** A broker that cannot be reached may simply start later than the node, so that is no failure. */
    private Optional<String> awaitBroker(Client client) {
        long deadline = System.nanoTime() + FIRST_CONNECTION.toNanos();
        Optional<String> waiting = Optional.empty();
        for (Subscription subscription : client.subscriptions()) {
            Brokers.Status status =
                    brokers.status(subscription.session(), Duration.ofNanos(deadline - System.nanoTime()));
            if (status.refused()) {
                throw Rules.refusal("Cannot subscribe to '" + subscription.filter() + "' at " + client.brokerName()
                        + ": " + status.details() + ". Check the user, the password and the TLS options.");
            }
            if (!status.subscribed()) {
                waiting = Optional.of("The broker at " + client.brokerName() + " has not answered (" + status.details()
                        + "). The client keeps trying; see: get msg client");
            }
        }
        return waiting;
    }

    private static boolean supersedes(Client fresh, Client older) {
        List<Topic> again = older.topics().stream()
                .filter(topic -> fresh.clashes(older, topic))
                .toList();
        if (!again.isEmpty() && again.size() < older.topics().size()) {
            throw Rules.refusal("Topic '" + again.get(0).name() + "' belongs to " + older + ". Declare all of that"
                    + " client's topics again, or first run: exit msg client " + older.id());
        }
        return !again.isEmpty();
    }
}
