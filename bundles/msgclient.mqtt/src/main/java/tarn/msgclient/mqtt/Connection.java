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
import tarn.api.load.Inbox;
import tarn.api.load.Subscription;

/** One connection to a broker, in either version of the protocol. The library has a separate set of types for each. */
interface Connection {
    int KEEP_ALIVE_SECONDS = 30;

    /**
     * Mosquitto 2.0 overruns any smaller limit when it has a backlog, and the library then hangs up, losing the
     * acknowledgements. One more would be the default, which is not sent and leaves Mosquitto's own limit of 20.
     */
    int MOST_UNACKNOWLEDGED = 65_534;

    /**
     * A message that the heap cannot hold would come again for ever, so the broker is told not to send one. This is
     * well above the largest row that loads, and the heap holds a message twice.
     */
    int LARGEST_PACKET = (int) Math.min(Runtime.getRuntime().maxMemory() / 5, 256 << 20);

    /** A message, and what tells the broker that it is safe. */
    record Received(Inbox.Message message, boolean retained, MqttQos qos, Runnable acknowledge) {}

    /** Everything that the broker sends. Read it before connecting, since a session's backlog comes at once. */
    Flowable<Received> messages();

    /** Completes with whether retained messages will be ones that the session has had before. */
    CompletableFuture<Boolean> connect(boolean keepSession);

    CompletableFuture<?> subscribe(String filter, MqttQos qos);

    CompletableFuture<?> disconnect();

    static Connection of(Subscription subscription, boolean version5, UnaryOperator<MqttClientBuilder> more) {
        Subscription.Broker broker = subscription.broker();
        MqttClientBuilder builder = more.apply(MqttClient.builder()
                .identifier(subscription.session())
                .serverHost(broker.host())
                .serverPort(broker.port()));
        return version5
                ? Version5.of(builder.useMqttVersion5(), broker)
                : Version3.of(builder.useMqttVersion3(), broker);
    }

    /** MQTT 5, in which the client says how many messages may be unacknowledged, and so share a commit. */
    record Version5(Mqtt5AsyncClient client) implements Connection {
        static Version5 of(Mqtt5ClientBuilder builder, Subscription.Broker broker) {
            Mqtt5ClientBuilder signed = broker.user().isEmpty()
                    ? builder
                    : builder.simpleAuth()
                            .username(broker.user())
                            .password(broker.password().getBytes(UTF_8))
                            .applySimpleAuth();
            return new Version5(signed.buildAsync());
        }

        @Override
        public Flowable<Received> messages() {
            return client.toRx()
                    .publishes(MqttGlobalPublishFilter.ALL, true)
                    .map(publish -> new Received(
                            new Inbox.Message(publish.getTopic().toString(), publish.getPayloadAsBytes()),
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
                    .receiveMaximum(MOST_UNACKNOWLEDGED)
                    .maximumPacketSize(LARGEST_PACKET)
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
    record Version3(Mqtt3AsyncClient client) implements Connection {
        static Version3 of(Mqtt3ClientBuilder builder, Subscription.Broker broker) {
            Mqtt3ClientBuilder signed = broker.user().isEmpty()
                    ? builder
                    : builder.simpleAuth()
                            .username(broker.user())
                            .password(broker.password().getBytes(UTF_8))
                            .applySimpleAuth();
            return new Version3(signed.buildAsync());
        }

        @Override
        public Flowable<Received> messages() {
            return client.toRx()
                    .publishes(MqttGlobalPublishFilter.ALL, true)
                    .map(publish -> new Received(
                            new Inbox.Message(publish.getTopic().toString(), publish.getPayloadAsBytes()),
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
