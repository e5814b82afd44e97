package tarn.msgclient;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.api.message.TopicSubscription;
import tarn.api.message.TopicSubscription.BrokerEndpoint;
import tarn.kit.Options;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.io.ContentHash;

/**
 * A message client, as one {@code run msg client} declared it.
 *
 * @param savedOptions its options with every variable resolved, in the form that is saved
 * @param sessionSeed makes its MQTT session ids differ from those of every other client and node
 * @param broker null for a client of POST {@code data}
 * @param idSuffix appended to a {@code client_id} inherited from a copied home, since the original node still uses that
 * @param logMessages whether each message is written to the node's log
 * @param logErrors whether failures go to the error log
 */
record MessageClient(
        int id,
        String savedOptions,
        String sessionSeed,
        @Nullable BrokerEndpoint broker,
        String clientId,
        String idSuffix,
        List<TopicDeclaration> topics,
        boolean logMessages,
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

    private static final List<String> BROKER_ONLY_OPTIONS =
            List.of("tls", "ssl", "ca", "keystore", "keystore_password", "client_id");
    private static final Pattern ADDRESS =
            Pattern.compile("(?i)(?:(mqtts?|tcp|ssl)://)?(\\[[0-9a-f:.]+]|[\\p{L}\\p{N}_.-]+)(?::(\\d{1,5}))?/?");
    private static final Pattern TOPIC_FILTER = Pattern.compile("((\\+|[^+#/\\x00]*+)/)*+(\\+|#|[^+#/\\x00]*+)");
    private static final int PLAIN_PORT = 1883;
    private static final int TLS_PORT = 8883;

    /** Every broker takes a client id of up to 23 letters and digits. */
    private static final int SESSION_DIGITS = 19;

    static MessageClient of(int id, String sessionSeed, Options options) {
        BrokerEndpoint broker = options.require("broker").equalsIgnoreCase("rest") ? null : parseBroker(options);
        List<TopicDeclaration> topics = new ArrayList<>();
        for (Options.Option option : options.list()) {
            if (option.key().equals("topic")) {
                topics.add(TopicDeclaration.of(options.group(option)));
            } else if (broker == null && BROKER_ONLY_OPTIONS.contains(option.key())) {
                throw MappingSyntax.invalidClient(
                        "The option '" + option.key() + "' is for an MQTT broker. Take it out.");
            }
        }
        checkTopicNames(topics, broker != null);
        return new MessageClient(
                id,
                resolveVariables(options),
                sessionSeed,
                broker,
                options.find("client_id").orElse(""),
                "",
                topics,
                options.flag("log", false),
                options.flag("log_error", true));
    }

    /** A copy that replaces an older client, and keeps that client's id and sessions. */
    MessageClient replacing(MessageClient older) {
        return new MessageClient(
                older.id,
                savedOptions,
                older.sessionSeed,
                broker,
                clientId,
                clientId.equals(older.clientId) ? older.idSuffix : "",
                topics,
                logMessages,
                logErrors);
    }

    MessageClient withIdSuffix(String suffix) {
        return new MessageClient(
                id, savedOptions, sessionSeed, broker, clientId, suffix, topics, logMessages, logErrors);
    }

    String brokerName() {
        return broker == null ? "rest" : broker.toString();
    }

    /**
     * Whether another client's topic conflicts with one of this client's. A POST goes to only one mapping, and a
     * broker's message must not reach a table twice.
     */
    boolean conflictsWith(MessageClient other, TopicDeclaration theirs) {
        if (!brokerName().equals(other.brokerName())) {
            return false;
        }
        if (broker == null) {
            return topics.stream().anyMatch(ours -> ours.name().equals(theirs.name()));
        }
        return topics.stream()
                .anyMatch(ours -> declaredSessionId(ours).equals(other.declaredSessionId(theirs))
                        || (ours.name().equals(theirs.name()) && haveSameTables(ours, theirs)));
    }

    String sessionId(TopicDeclaration topic) {
        return declaredSessionId(topic) + (clientId.isEmpty() ? "" : idSuffix);
    }

    private String declaredSessionId(TopicDeclaration topic) {
        String digits = ContentHash.of(sessionSeed + topic.name()).substring(0, SESSION_DIGITS);
        if (clientId.isEmpty()) {
            return "tarn" + digits;
        }
        return topics.size() == 1
                ? clientId
                : clientId + "-" + ContentHash.of(topic.name()).substring(0, 6);
    }

    List<TopicSubscription> subscriptions() {
        BrokerEndpoint mqttBroker = broker;
        return mqttBroker == null
                ? List.of()
                : topics.stream()
                        .map(topic -> new TopicSubscription(sessionId(topic), mqttBroker, topic.name(), topic.qos()))
                        .toList();
    }

    /** Leaves out the options, which may hold a password. */
    @Override
    public String toString() {
        return "message client " + id;
    }

    private static boolean haveSameTables(TopicDeclaration one, TopicDeclaration other) {
        return one.policy().equals(other.policy())
                && one.inlineMapping().dbms().equals(other.inlineMapping().dbms())
                && one.inlineMapping().table().equals(other.inlineMapping().table());
    }

    private static BrokerEndpoint parseBroker(Options options) {
        String given = options.require("broker");
        Matcher address = ADDRESS.matcher(given.equalsIgnoreCase("local") ? "127.0.0.1" : given);
        if (!address.matches()) {
            throw MappingSyntax.invalidClient(
                    "'broker' must be rest, the host of an MQTT broker, or local for one on this machine.");
        }
        Optional<Long> port = options.number("port", 1, 65_535)
                .or(() -> Optional.ofNullable(address.group(3)).map(Long::valueOf));
        String ca = options.find("ca").orElse("");
        String keystore = options.find("keystore").orElse("");
        boolean tlsImplied = !(ca + keystore).isEmpty()
                || String.valueOf(address.group(1)).matches("(?i)mqtts|ssl")
                || port.orElse(0L) == TLS_PORT;
        boolean tls = options.flag("tls", options.flag("ssl", tlsImplied));
        if (port.orElse(1L) < 1 || port.orElse(1L) > 65_535 || (!tls && !(ca + keystore).isEmpty())) {
            throw MappingSyntax.invalidClient(
                    "A broker's port is from 1 to 65535, and 'ca' and 'keystore' need tls = true.");
        }
        return new BrokerEndpoint(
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

    private static void checkTopicNames(List<TopicDeclaration> topics, boolean areFilters) {
        if (topics.isEmpty()) {
            throw MappingSyntax.invalidClient("A message client needs a topic. Add: topic = (name = … and policy = …)");
        }
        Set<String> names = new HashSet<>();
        for (TopicDeclaration topic : topics) {
            if (!names.add(topic.name())) {
                throw MappingSyntax.invalidClient("Topic '" + topic.name() + "' is given twice. Keep one.");
            }
            if (topic.name().isEmpty()
                    || (areFilters && !TOPIC_FILTER.matcher(topic.name()).matches())) {
                throw MappingSyntax.invalidClient(
                        "'" + topic.name() + "' is not a topic. + stands for one whole level, and # for"
                                + " all that follow, as in plant/+/sensors/#.");
            }
        }
    }

    private static String resolveVariables(Options options) {
        List<String> resolved = new ArrayList<>();
        for (Options.Option option : options.list()) {
            boolean nested = option.isGroup()
                    && (option.key().equals("topic") || option.key().startsWith(TopicDeclaration.COLUMN_PREFIX));
            String value = nested
                    ? "(" + resolveVariables(options.group(option)) + ")"
                    : CommandTokenizer.quote(options.value(option));
            resolved.add(option.typedKey() + "=" + value);
        }
        return String.join(" and ", resolved);
    }
}
