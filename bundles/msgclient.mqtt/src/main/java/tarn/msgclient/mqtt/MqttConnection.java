package tarn.msgclient.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.MqttClientBuilder;
import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt3.Mqtt3AsyncClient;
import com.hivemq.client.mqtt.mqtt3.Mqtt3ClientBuilder;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientBuilder;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import io.reactivex.Flowable;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import tarn.api.message.MessageReceiver;
import tarn.api.message.TopicSubscription;

/** One connection to a broker, in either version of the protocol. The library has a separate set of types for each. */
interface MqttConnection {
    int KEEP_ALIVE_SECONDS = 30;

    /**
     * Mosquitto 2.0 overruns any smaller limit when it has a backlog, and the library then hangs up, losing the
     * acknowledgements. One more would be the default, which is not sent and leaves Mosquitto's own limit of 20.
     */
    int MAX_UNACKNOWLEDGED = 65_534;

    /**
     * A message that the heap cannot hold would come again for ever, so the broker is told not to send one. This is
     * well above the largest row that loads, and the heap holds a message twice.
     */
    int MAX_PACKET_BYTES = (int) Math.min(Runtime.getRuntime().maxMemory() / 5, 256 << 20);

    /** A message, and what tells the broker that it is safe. */
    record ReceivedMqttMessage(
            MessageReceiver.BrokerMessage message, boolean retained, MqttQos qos, Runnable acknowledge) {}

    /** Everything that the broker sends. Read it before connecting, since a session's backlog comes at once. */
    Flowable<ReceivedMqttMessage> messages();

    /** Completes with whether retained messages will be ones that the session has had before. */
    CompletableFuture<Boolean> connect(boolean keepSession);

    CompletableFuture<?> subscribe(String filter, MqttQos qos);

    CompletableFuture<?> disconnect();

    static MqttConnection of(
            TopicSubscription subscription, boolean version5, UnaryOperator<MqttClientBuilder> customiser) {
        TopicSubscription.BrokerEndpoint brokerEndpoint = subscription.broker();
        MqttClientBuilder builder = customiser.apply(MqttClient.builder()
                .identifier(subscription.session())
                .serverHost(brokerEndpoint.host())
                .serverPort(brokerEndpoint.port()));
        return version5
                ? Mqtt5Connection.of(builder.useMqttVersion5(), brokerEndpoint)
                : Mqtt3Connection.of(builder.useMqttVersion3(), brokerEndpoint);
    }

    /** MQTT 5, in which the client says how many messages may be unacknowledged, and so share a commit. */
    record Mqtt5Connection(Mqtt5AsyncClient client) implements MqttConnection {
        static Mqtt5Connection of(Mqtt5ClientBuilder builder, TopicSubscription.BrokerEndpoint brokerEndpoint) {
            Mqtt5ClientBuilder authenticated = brokerEndpoint.user().isEmpty()
                    ? builder
                    : builder.simpleAuth()
                            .username(brokerEndpoint.user())
                            .password(brokerEndpoint.password().getBytes(UTF_8))
                            .applySimpleAuth();
            return new Mqtt5Connection(authenticated.buildAsync());
        }

        @Override
        public Flowable<ReceivedMqttMessage> messages() {
            return client.toRx()
                    .publishes(MqttGlobalPublishFilter.ALL, true)
                    .map(publish -> new ReceivedMqttMessage(
                            new MessageReceiver.BrokerMessage(
                                    publish.getTopic().toString(), publish.getPayloadAsBytes()),
                            publish.isRetain(),
                            publish.getQos(),
                            publish::acknowledge));
        }

        @Override
        public CompletableFuture<Boolean> connect(boolean keepSession) {
            return client.connectWith()
                    .cleanStart(!keepSession)
                    .sessionExpiryInterval(keepSession ? Mqtt5Connect.NO_SESSION_EXPIRY : 0)
                    .keepAlive(KEEP_ALIVE_SECONDS)
                    .restrictions()
                    .receiveMaximum(MAX_UNACKNOWLEDGED)
                    .maximumPacketSize(MAX_PACKET_BYTES)
                    .applyRestrictions()
                    .send()
                    .thenApply(accepted -> false);
        }

        @Override
        public CompletableFuture<?> subscribe(String filter, MqttQos qos) {
            return client.subscribeWith()
                    .topicFilter(filter)
                    .qos(qos)
                    .retainHandling(Mqtt5RetainHandling.SEND_IF_SUBSCRIPTION_DOES_NOT_EXIST)
                    .send();
        }

        @Override
        public CompletableFuture<?> disconnect() {
            return client.disconnect();
        }
    }

    /** MQTT 3.1.1, which sends the retained messages again whenever a client subscribes again. */
    record Mqtt3Connection(Mqtt3AsyncClient client) implements MqttConnection {
        static Mqtt3Connection of(Mqtt3ClientBuilder builder, TopicSubscription.BrokerEndpoint brokerEndpoint) {
            Mqtt3ClientBuilder authenticated = brokerEndpoint.user().isEmpty()
                    ? builder
                    : builder.simpleAuth()
                            .username(brokerEndpoint.user())
                            .password(brokerEndpoint.password().getBytes(UTF_8))
                            .applySimpleAuth();
            return new Mqtt3Connection(authenticated.buildAsync());
        }

        @Override
        public Flowable<ReceivedMqttMessage> messages() {
            return client.toRx()
                    .publishes(MqttGlobalPublishFilter.ALL, true)
                    .map(publish -> new ReceivedMqttMessage(
                            new MessageReceiver.BrokerMessage(
                                    publish.getTopic().toString(), publish.getPayloadAsBytes()),
                            publish.isRetain(),
                            publish.getQos(),
                            publish::acknowledge));
        }

        @Override
        public CompletableFuture<Boolean> connect(boolean keepSession) {
            return client.connectWith()
                    .cleanSession(!keepSession)
                    .keepAlive(KEEP_ALIVE_SECONDS)
                    .send()
                    .thenApply(accepted -> accepted.isSessionPresent());
        }

        @Override
        public CompletableFuture<?> subscribe(String filter, MqttQos qos) {
            return client.subscribeWith().topicFilter(filter).qos(qos).send();
        }

        @Override
        public CompletableFuture<?> disconnect() {
            return client.disconnect();
        }
    }
}
