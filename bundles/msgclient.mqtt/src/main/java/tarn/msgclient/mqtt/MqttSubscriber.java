package tarn.msgclient.mqtt;

import com.hivemq.client.mqtt.MqttClientBuilder;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import io.reactivex.Scheduler;
import io.reactivex.internal.schedulers.SchedulerPoolFactory;
import io.reactivex.schedulers.Schedulers;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.api.message.BrokerConnections.SessionStatus;
import tarn.api.message.MessageReceiver;
import tarn.api.message.MessageReceiver.BrokerMessage;
import tarn.api.message.TopicSubscription;
import tarn.api.node.Home;
import tarn.kit.Worker;
import tarn.msgclient.mqtt.MqttConnection.ReceivedMqttMessage;

/** Keeps one subscription connected, and acknowledges each of its messages once the receiver has made it durable. */
final class MqttSubscriber {
    private static final Logger LOG = LoggerFactory.getLogger(MqttSubscriber.class);
    private static final long CONNECT_TIMEOUT_SECONDS = 20;
    private static final long DISCONNECT_TIMEOUT_MILLIS = 1_500;
    private static final Duration INITIAL_RETRY_DELAY = Duration.ofMillis(200);
    private static final Duration MAX_STALL = Duration.ofSeconds(10);
    private static final Duration MAX_RETRY_DELAY = Duration.ofSeconds(5);

    /** Runs the library's callbacks on the connection's thread, so that a full {@link MqttMessageQueue} blocks it. */
    private static final Scheduler DIRECT_SCHEDULER = Schedulers.from(Runnable::run);

    static {
        // RxJava starts two housekeeping threads for pools that go unused here. They would outlive the bundle.
        Schedulers.io().shutdown();
        SchedulerPoolFactory.shutdown();
    }

    private final TopicSubscription subscription;
    private final MessageReceiver receiver;
    private final Home home;
    private final Worker worker;
    private final ExecutorService networkThreads;
    private final CountDownLatch firstAttempt = new CountDownLatch(1);
    private final CountDownLatch stopping = new CountDownLatch(1);
    private volatile SessionStatus status = new SessionStatus(false, false, "connecting");
    private volatile MqttMessageQueue currentQueue = new MqttMessageQueue();
    private volatile boolean version5 = true;
    private volatile boolean hasSession;
    private volatile @Nullable CountDownLatch consuming;
    private Duration retryDelay = INITIAL_RETRY_DELAY;

    MqttSubscriber(TopicSubscription subscription, MessageReceiver receiver, Home home) {
        this.subscription = subscription;
        this.receiver = receiver;
        this.home = home;
        this.worker = new Worker("mqtt", this::runConnection);
        this.networkThreads = Executors.newCachedThreadPool(task -> {
            Thread thread = new Thread(task, "tarn-mqtt-io");
            thread.setDaemon(true);
            return thread;
        });
        worker.start();
    }

    TopicSubscription subscription() {
        return subscription;
    }

    SessionStatus status(Duration timeout) {
        awaitQuietly(firstAttempt, timeout);
        return status;
    }

    /** Asks the subscriber to stop once the received messages are stored. */
    void stop() {
        stopping.countDown();
        currentQueue.end();
    }

    /** Stops and waits. A commit in progress gets time to be acknowledged, or its messages would be stored twice. */
    void close(boolean endSession) {
        stop();
        CountDownLatch consumed = consuming;
        if (consumed != null) {
            awaitQuietly(consumed, Duration.ofMillis(2 * DISCONNECT_TIMEOUT_MILLIS));
        }
        worker.close();
        if (endSession && hasSession) {
            MqttConnection connection = newConnection(new MqttMessageQueue());
            awaitDisconnect(connection.connect(false).thenCompose(connected -> connection.disconnect()));
        }
        networkThreads.shutdown();
    }

    private Duration runConnection() throws InterruptedException {
        MqttMessageQueue queue = new MqttMessageQueue();
        currentQueue = queue;
        if (stopping.getCount() == 0) {
            return MAX_RETRY_DELAY;
        }
        MqttConnection connection = null;
        try {
            connection = newConnection(queue);
            connection.messages().subscribe(queue);
            boolean retainedAreOld = connection.connect(true).get(CONNECT_TIMEOUT_SECONDS, TimeUnit.SECONDS);
            hasSession = true;
            consuming = new CountDownLatch(1);
            consume(connection, queue, retainedAreOld);
        } catch (ExecutionException | TimeoutException | TarnException failure) {
            if (version5 && MqttErrors.suggestsMqtt3(failure)) {
                version5 = false;
                return Duration.ZERO;
            }
            version5 = true;
            updateStatus(MqttErrors.toStatus(failure));
        } finally {
            disconnect(connection, queue);
        }
        Duration delay = retryDelay;
        retryDelay = Collections.min(List.of(retryDelay.multipliedBy(2), MAX_RETRY_DELAY));
        return delay;
    }

    /** Does not wait for the SUBACK, because it may arrive after the session's backlog. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback deals with failure too.
    private void consume(MqttConnection connection, MqttMessageQueue queue, boolean retainedAreOld)
            throws InterruptedException {
        MqttQos qos = Objects.requireNonNull(MqttQos.fromCode(subscription.qos()));
        connection.subscribe(subscription.filter(), qos).whenComplete((granted, failure) -> {
            if (failure != null) {
                queue.end();
            }
            updateStatus(failure == null ? new SessionStatus(true, false, "subscribed") : MqttErrors.toStatus(failure));
        });
        for (List<ReceivedMqttMessage> batch = queue.takeAll(); !batch.isEmpty(); batch = queue.takeAll()) {
            List<BrokerMessage> newMessages = batch.stream()
                    .filter(received -> !(retainedAreOld && received.retained()))
                    .map(ReceivedMqttMessage::message)
                    .toList();
            if (!storeWithRetry(newMessages, queue)) {
                break;
            }
            batch.forEach(received -> received.acknowledge().run());
        }
        if (status.subscribed()) {
            retryDelay = INITIAL_RETRY_DELAY;
            updateStatus(new SessionStatus(false, false, "reconnecting"));
        }
    }

    /**
     * Retries until the messages are durable. False if the connection ends first; the broker then resends them.
     *
     * <p>While the queue is full the connection sends no pings, so the broker would drop it without this side noticing.
     * Messages stored after that would be redelivered. So a long stall disconnects while nothing has been stored.
     */
    private boolean storeWithRetry(List<BrokerMessage> messages, MqttMessageQueue queue) throws InterruptedException {
        Set<String> progress = new HashSet<>();
        long stallDeadline = System.nanoTime() + MAX_STALL.toNanos();
        while (!messages.isEmpty()) {
            try {
                receiver.deliver(subscription.session(), messages, progress);
                return true;
            } catch (IOException | RuntimeException failure) {
                LOG.debug("Messages on {} are waiting", subscription.filter(), failure);
                boolean stalled = queue.isFull() && System.nanoTime() - stallDeadline > 0;
                boolean giveUp = (queue.isEnded() || stalled) && progress.isEmpty() && subscription.qos() > 0;
                if (giveUp || stopping.await(INITIAL_RETRY_DELAY.toMillis(), TimeUnit.MILLISECONDS)) {
                    return false;
                }
            }
        }
        return true;
    }

    private MqttConnection newConnection(MqttMessageQueue queue) {
        return MqttConnection.of(subscription, version5, builder -> {
            MqttClientBuilder prepared = builder.addDisconnectedListener(lost -> queue.end())
                    .executorConfig()
                    .nettyExecutor(networkThreads)
                    .nettyThreads(1)
                    .applicationScheduler(DIRECT_SCHEDULER)
                    .applyExecutorConfig();
            return subscription.broker().tls()
                    ? prepared.sslConfig(MqttTlsConfig.of(subscription.broker(), home))
                    : prepared;
        });
    }

    private void disconnect(@Nullable MqttConnection connection, MqttMessageQueue queue) {
        queue.end();
        if (connection != null) {
            awaitDisconnect(connection.disconnect());
        }
        queue.dispose();
        CountDownLatch consumed = consuming;
        if (consumed != null) {
            consumed.countDown();
        }
    }

    private void updateStatus(SessionStatus newStatus) {
        if (!newStatus.equals(status) && stopping.getCount() > 0) {
            LOG.info("MQTT topic {} at {}: {}", subscription.filter(), subscription.broker(), newStatus.details());
        }
        status = newStatus;
        firstAttempt.countDown();
    }

    private static void awaitDisconnect(CompletableFuture<?> disconnected) {
        try {
            disconnected.get(DISCONNECT_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException gone) {
            LOG.debug("The broker was already gone", gone);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static boolean awaitQuietly(CountDownLatch latch, Duration timeout) {
        try {
            return latch.await(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
