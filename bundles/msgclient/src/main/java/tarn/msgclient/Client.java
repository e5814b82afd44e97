package tarn.msgclient;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.load.Subscription;
import tarn.api.load.Subscription.Broker;
import tarn.kit.Digests;
import tarn.kit.Options;
import tarn.kit.Words;

/**
 * What one {@code run msg client} declared.
 *
 * @param line its options with every variable looked up, which is how it is saved
 * @param seed makes its MQTT sessions differ from those of every other client and node
 * @param idSuffix follows a {@code client_id} that came with a copied home, and so is the original's
 * @param broker null for a client of POST {@code data}
 * @param log whether each message is noted in the node's log
 * @param logErrors whether failures go to the error log
 */
record Client(
        int id,
        String line,
        String seed,
        @Nullable Broker broker,
        String clientId,
        String idSuffix,
        List<Topic> topics,
        boolean log,
        boolean logErrors) {
    static final List<String> OPTIONS = List.of(
            "broker",
            "port",
            "user",
            "password",
            "tls",
            "ssl",
            "ca",
            "keystore",
            "keystore_password",
            "client_id",
            "user-agent",
            "log",
            "log_error",
            "master_node",
            "topic");

    private static final List<String> FOR_BROKERS =
            List.of("tls", "ssl", "ca", "keystore", "keystore_password", "client_id");
    private static final Pattern ADDRESS =
            Pattern.compile("(?i)(?:(mqtts?|tcp|ssl)://)?(\\[[0-9a-f:.]+]|[\\p{L}\\p{N}_.-]+)(?::(\\d{1,5}))?/?");
    private static final Pattern FILTER = Pattern.compile("((\\+|[^+#/\\x00]*+)/)*+(\\+|#|[^+#/\\x00]*+)");
    private static final int PLAIN_PORT = 1883;
    private static final int TLS_PORT = 8883;

    /** Every broker takes a client id of up to 23 letters and digits. */
    private static final int SESSION_DIGITS = 19;

    static Client of(int id, String seed, Options options) {
        Broker broker = options.require("broker").equalsIgnoreCase("rest") ? null : broker(options);
        List<Topic> topics = new ArrayList<>();
        for (Options.Option option : options.list()) {
            if (option.key().equals("topic")) {
                topics.add(Topic.of(options.group(option)));
            } else if (broker == null && FOR_BROKERS.contains(option.key())) {
                throw Rules.refusal("The option '" + option.key() + "' is for an MQTT broker. Take it out.");
            }
        }
        checkNames(topics, broker != null);
        return new Client(
                id,
                resolved(options),
                seed,
                broker,
                options.find("client_id").orElse(""),
                "",
                topics,
                options.flag("log", false),
                options.flag("log_error", true));
    }

    /** This declaration in an older client's place, whose sessions it goes on with. */
    Client replacing(Client older) {
        return new Client(
                older.id,
                line,
                older.seed,
                broker,
                clientId,
                clientId.equals(older.clientId) ? older.idSuffix : "",
                topics,
                log,
                logErrors);
    }

    Client withIdSuffix(String suffix) {
        return new Client(id, line, seed, broker, clientId, suffix, topics, log, logErrors);
    }

    String brokerName() {
        return broker == null ? "rest" : broker.toString();
    }

    /**
     * Whether another client reads the same topic in a way that cannot stand beside this one's: a POST goes to one
     * mapping, and a broker's message must not reach one table twice.
     */
    boolean clashes(Client other, Topic theirs) {
        return brokerName().equals(other.brokerName())
                && topics.stream()
                        .anyMatch(ours -> (broker != null
                                        && declaredSession(ours).equals(other.declaredSession(theirs)))
                                || (ours.name().equals(theirs.name()) && (broker == null || sameTables(ours, theirs))));
    }

    String session(Topic topic) {
        return declaredSession(topic) + (clientId.isEmpty() ? "" : idSuffix);
    }

    private String declaredSession(Topic topic) {
        String digits = Digests.of(seed + topic.name()).substring(0, SESSION_DIGITS);
        if (clientId.isEmpty()) {
            return "tarn" + digits;
        }
        return topics.size() == 1
                ? clientId
                : clientId + "-" + Digests.of(topic.name()).substring(0, 6);
    }

    List<Subscription> subscriptions() {
        Broker at = broker;
        return at == null
                ? List.of()
                : topics.stream()
                        .map(topic -> new Subscription(session(topic), at, topic.name(), topic.qos()))
                        .toList();
    }

    /** Leaves out the line, which may hold a password. */
    @Override
    public String toString() {
        return "message client " + id;
    }

    private static boolean sameTables(Topic one, Topic other) {
        return one.policy().equals(other.policy())
                && one.inline().dbms().equals(other.inline().dbms())
                && one.inline().table().equals(other.inline().table());
    }

    private static Broker broker(Options options) {
        String given = options.require("broker");
        Matcher address = ADDRESS.matcher(given.equalsIgnoreCase("local") ? "127.0.0.1" : given);
        if (!address.matches()) {
            throw Rules.refusal("'broker' must be rest, the host of an MQTT broker, or local for one on this machine.");
        }
        Optional<Long> port = options.number("port", 1, 65_535)
                .or(() -> Optional.ofNullable(address.group(3)).map(Long::valueOf));
        String ca = options.find("ca").orElse("");
        String keystore = options.find("keystore").orElse("");
        boolean implied = !(ca + keystore).isEmpty()
                || String.valueOf(address.group(1)).matches("(?i)mqtts|ssl")
                || port.orElse(0L) == TLS_PORT;
        boolean tls = options.flag("tls", options.flag("ssl", implied));
        if (port.orElse(1L) < 1 || port.orElse(1L) > 65_535 || (!tls && !(ca + keystore).isEmpty())) {
            throw Rules.refusal("A broker's port is from 1 to 65535, and 'ca' and 'keystore' need tls = true.");
        }
        return new Broker(
                address.group(2),
                port.map(Long::intValue).orElse(tls ? TLS_PORT : PLAIN_PORT),
                options.find("password").isPresent()
                        ? options.require("user")
                        : options.find("user").orElse(""),
                options.find("password").orElse(""),
                tls,
                ca,
                keystore,
                options.find("keystore_password").orElse(""));
    }

    private static void checkNames(List<Topic> topics, boolean filters) {
        if (topics.isEmpty()) {
            throw Rules.refusal("A message client needs a topic. Add: topic = (name = … and policy = …)");
        }
        Set<String> names = new HashSet<>();
        for (Topic topic : topics) {
            if (!names.add(topic.name())) {
                throw Rules.refusal("Topic '" + topic.name() + "' is given twice. Keep one.");
            }
            if (topic.name().isEmpty()
                    || (filters && !FILTER.matcher(topic.name()).matches())) {
                throw Rules.refusal("'" + topic.name() + "' is not a topic. + stands for one whole level, and # for"
                        + " all that follow, as in plant/+/sensors/#.");
            }
        }
    }

    private static String resolved(Options options) {
        return options.list().stream()
                .map(option -> option.typedKey() + "="
                        + (option.isGroup()
                                        && (option.key().equals("topic")
                                                || option.key().startsWith("column."))
                                ? "(" + resolved(options.group(option)) + ")"
                                : Words.quote(options.value(option))))
                .collect(Collectors.joining(" and "));
    }
}
