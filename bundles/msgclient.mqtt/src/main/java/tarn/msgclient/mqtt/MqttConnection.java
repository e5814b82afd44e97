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
import tarn.api.message.MessageReceiver.BrokerMessage;
import tarn.api.message.TopicSubscription;
import tarn.api.message.TopicSubscription.BrokerEndpoint;

/** One connection to a broker, in either version of the protocol. The library has a separate set of types for each. */
interface MqttConnection {
    int KEEP_ALIVE_SECONDS = 30;

    /**
     * With a backlog, Mosquitto 2.0 exceeds any smaller limit. The library then disconnects and loses the
     * acknowledgements. 65,535 is the protocol's default, which is not sent, so Mosquitto's own limit of 20 would
     * apply.
     */
    int MAX_UNACKNOWLEDGED = 65_534;

    /**
     * A message too large for the heap would be redelivered for ever, so the broker is told not to send one. The limit
     * is well above the largest row that loads, and allows for two copies of a message on the heap.
     */
    int MAX_PACKET_BYTES = (int) Math.min(Runtime.getRuntime().maxMemory() / 5, 256 << 20);

    /** A received message, with the action that acknowledges it to the broker. */
    record ReceivedMqttMessage(BrokerMessage message, boolean retained, MqttQos qos, Runnable acknowledge) {}

    /**
     * All messages from the broker. Subscribe to this before connecting, because a session's backlog arrives at once.
     */
    Flowable<ReceivedMqttMessage> messages();

    /** Completes with true if the broker will resend retained messages that this session has already received. */
    CompletableFuture<Boolean> connect(boolean keepSession);

    CompletableFuture<?> subscribe(String filter, MqttQos qos);

    CompletableFuture<?> disconnect();

    static MqttConnection of(
            TopicSubscription subscription, boolean version5, UnaryOperator<MqttClientBuilder> customiser) {
        BrokerEndpoint broker = subscription.broker();
        MqttClientBuilder builder = customiser.apply(MqttClient.builder()
                .identifier(subscription.session())
                .serverHost(broker.host())
                .serverPort(broker.port()));
        return version5
                ? Mqtt5Connection.of(builder.useMqttVersion5(), broker)
                : Mqtt3Connection.of(builder.useMqttVersion3(), broker);
    }

    /** MQTT 5, in which the client sets how many messages may be unacknowledged, and so how many can share a commit. */
    record Mqtt5Connection(Mqtt5AsyncClient client) implements MqttConnection {
        static Mqtt5Connection of(Mqtt5ClientBuilder builder, BrokerEndpoint broker) {
            Mqtt5ClientBuilder authenticated = broker.user().isEmpty()
                    ? builder
                    : builder.simpleAuth()
                            .username(broker.user())
                            .password(broker.password().getBytes(UTF_8))
                            .applySimpleAuth();
            return new Mqtt5Connection(authenticated.buildAsync());
        }

        @Override
        public Flowable<ReceivedMqttMessage> messages() {
            return client.toRx()
                    .publishes(MqttGlobalPublishFilter.ALL, true)
                    .map(publish -> new ReceivedMqttMessage(
                            new BrokerMessage(publish.getTopic().toString(), publish.getPayloadAsBytes()),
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
        static Mqtt3Connection of(Mqtt3ClientBuilder builder, BrokerEndpoint broker) {
            Mqtt3ClientBuilder authenticated = broker.user().isEmpty()
                    ? builder
                    : builder.simpleAuth()
                            .username(broker.user())
                            .password(broker.password().getBytes(UTF_8))
                            .applySimpleAuth();
            return new Mqtt3Connection(authenticated.buildAsync());
        }

        @Override
        public Flowable<ReceivedMqttMessage> messages() {
            return client.toRx()
                    .publishes(MqttGlobalPublishFilter.ALL, true)
                    .map(publish -> new ReceivedMqttMessage(
                            new BrokerMessage(publish.getTopic().toString(), publish.getPayloadAsBytes()),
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
