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
import tarn.api.message.BrokerConnections;
import tarn.api.message.BrokerConnections.SessionStatus;
import tarn.api.message.TopicSubscription;
import tarn.api.node.Settings;
import tarn.api.node.Variables;
import tarn.kit.Options;
import tarn.kit.command.SpellingSuggester;
import tarn.kit.io.ContentHash;

/** The declared message clients. Each change is saved, and readers never block. */
final class MessageClientRegistry {
    private static final String SETTINGS_KIND = "msgclient";
    private static final int SUFFIX_DIGITS = 6;
    private static final Duration FIRST_CONNECTION_TIMEOUT = Duration.ofSeconds(5);

    private final Settings settings;
    private final BrokerConnections connections;
    private volatile MessageClientSnapshot snapshot;

    /** A topic, and the client that declared it. */
    record TopicRoute(MessageClient client, TopicDeclaration topic) {}

    private record MessageClientSnapshot(
            List<MessageClient> clients, Map<String, TopicRoute> byPostTopic, Map<String, TopicRoute> bySession) {
        static MessageClientSnapshot of(List<MessageClient> clients) {
            MessageClientSnapshot snapshot =
                    new MessageClientSnapshot(List.copyOf(clients), new LinkedHashMap<>(), new HashMap<>());
            for (MessageClient client : clients) {
                for (TopicDeclaration topic : client.topics()) {
                    if (client.broker() == null) {
                        snapshot.byPostTopic.put(topic.name(), new TopicRoute(client, topic));
                    } else {
                        snapshot.bySession.put(client.sessionId(topic), new TopicRoute(client, topic));
                    }
                }
            }
            return snapshot;
        }
    }

    MessageClientRegistry(Settings settings, Variables variables, BrokerConnections connections) {
        this.settings = settings;
        this.connections = connections;
        List<MessageClient> saved = new ArrayList<>();
        settings.all(SETTINGS_KIND).forEach((id, values) -> {
            // A node with a copied home needs new sessions, because the original node still uses the saved ones.
            String copyId = settings.copyId();
            boolean inherited = !values.getOrDefault(Settings.COPY_ID, "").equals(copyId);
            saved.add(MessageClient.of(
                            Integer.parseInt(id),
                            values.getOrDefault("seed", "") + (inherited ? copyId : ""),
                            Options.parse(values.getOrDefault("options", ""), variables))
                    .withIdSuffix(
                            inherited
                                    ? ContentHash.of(copyId).substring(0, SUFFIX_DIGITS)
                                    : values.getOrDefault("suffix", "")));
        });
        saved.sort(Comparator.comparingInt(MessageClient::id));
        snapshot = MessageClientSnapshot.of(saved);
    }

    List<MessageClient> all() {
        return snapshot.clients();
    }

    List<TopicSubscription> subscriptions() {
        return all().stream().flatMap(client -> client.subscriptions().stream()).toList();
    }

    /**
     * The route for a POST: that of its topic, or else the first that matches it. Without a topic, the first of all.
     */
    TopicRoute routeForPost(Optional<String> topic, Caller caller) {
        Map<String, TopicRoute> routes = snapshot.byPostTopic();
        TopicRoute route = topic.map(routes::get)
                .or(() -> routes.values().stream()
                        .filter(candidate ->
                                topic.map(candidate.topic()::matches).orElse(true))
                        .findFirst())
                .orElse(null);
        if (route == null) {
            throw MappingSyntax.invalidClient("No message client takes "
                    + topic.map(name -> "the topic '" + name + "'").orElse("data")
                    + " by POST."
                    + SpellingSuggester.hint(topic.orElse(""), caller.confined() ? List.of() : routes.keySet())
                    + " Declare it with: run msg client where broker = rest and topic = (…)");
        }
        return route;
    }

    TopicRoute routeForSession(String session) {
        TopicRoute route = snapshot.bySession().get(session);
        if (route == null) {
            throw new TarnException(ErrorCode.NOT_AVAILABLE, "The message client has been stopped.");
        }
        return route;
    }

    /**
     * Starts a client, replacing any whose topics it redeclares. If its broker refuses it, nothing changes.
     *
     * @return a remark for the user if the broker has not answered yet
     */
    synchronized Optional<String> start(Options options, Consumer<TopicRoute> check) {
        List<MessageClient> before = all();
        int id = before.stream().mapToInt(MessageClient::id).max().orElse(0) + 1;
        MessageClient declared = MessageClient.of(id, UUID.randomUUID().toString(), options);
        declared.topics().forEach(topic -> check.accept(new TopicRoute(declared, topic)));
        List<MessageClient> replaced =
                before.stream().filter(older -> supersedes(declared, older)).toList();
        MessageClient client = replaced.isEmpty() ? declared : declared.replacing(replaced.get(0));
        List<MessageClient> after = new ArrayList<>(before);
        after.removeAll(replaced);
        after.add(client);
        after.sort(Comparator.comparingInt(MessageClient::id));
        try {
            publish(after);
            Optional<String> waiting = awaitBroker(client);
            settings.put(
                    SETTINGS_KIND,
                    Integer.toString(client.id()),
                    Map.of(
                            "options",
                            client.savedOptions(),
                            "seed",
                            client.sessionSeed(),
                            "suffix",
                            client.idSuffix(),
                            Settings.COPY_ID,
                            settings.copyId()));
            replaced.stream().skip(1).forEach(older -> settings.remove(SETTINGS_KIND, Integer.toString(older.id())));
            return waiting;
        } catch (TarnException failure) {
            publish(before);
            throw failure;
        }
    }

    synchronized void stop(List<MessageClient> stopped) {
        stopped.forEach(client -> settings.remove(SETTINGS_KIND, Integer.toString(client.id())));
        publish(all().stream().filter(client -> !stopped.contains(client)).toList());
    }

    private void publish(List<MessageClient> clients) {
        List<TopicSubscription> before = subscriptions();
        snapshot = MessageClientSnapshot.of(clients);
        if (!subscriptions().equals(before)) {
            connections.setSubscriptions(subscriptions());
        }
    }

    /** An unreachable broker is not a failure, because it may simply start later than the node. */
    private Optional<String> awaitBroker(MessageClient client) {
        long deadline = System.nanoTime() + FIRST_CONNECTION_TIMEOUT.toNanos();
        Optional<String> waiting = Optional.empty();
        for (TopicSubscription subscription : client.subscriptions()) {
            SessionStatus status =
                    connections.status(subscription.session(), Duration.ofNanos(deadline - System.nanoTime()));
            if (status.refused()) {
                throw MappingSyntax.invalidClient(
                        "Cannot subscribe to '" + subscription.filter() + "' at " + client.brokerName() + ": "
                                + status.details() + ". Check the user, the password and the TLS options.");
            }
            if (!status.subscribed()) {
                waiting = Optional.of("The broker at " + client.brokerName() + " has not answered (" + status.details()
                        + "). The client keeps trying; see: get msg client");
            }
        }
        return waiting;
    }

    private static boolean supersedes(MessageClient declared, MessageClient older) {
        List<TopicDeclaration> redeclared = older.topics().stream()
                .filter(topic -> declared.conflictsWith(older, topic))
                .toList();
        if (!redeclared.isEmpty() && redeclared.size() < older.topics().size()) {
            throw MappingSyntax.invalidClient("Topic '" + redeclared.get(0).name() + "' belongs to " + older
                    + ". Declare all of that client's topics again, or first run: exit msg client " + older.id());
        }
        return !redeclared.isEmpty();
    }
}
