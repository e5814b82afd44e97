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
import tarn.api.load.Brokers;
import tarn.api.load.Inbox;
import tarn.api.load.Subscription;
import tarn.api.node.Home;
import tarn.kit.Worker;

/** Keeps one subscription connected, and acknowledges each of its messages once the inbox has made it durable. */
final class Link {
    private static final Logger LOG = LoggerFactory.getLogger(Link.class);
    private static final long ANSWER_SECONDS = 20;
    private static final long FAREWELL_MILLIS = 1_500;
    private static final Duration FIRST_RETRY = Duration.ofMillis(200);
    private static final Duration LONGEST_STALL = Duration.ofSeconds(10);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(5);

    /** Runs the library's callbacks on the connection's own thread, which a full {@link Backlog} then holds up. */
    private static final Scheduler DIRECTLY = Schedulers.from(Runnable::run);

    static {
        // RxJava starts two housekeeping threads for pools that go unused here. They would outlive the bundle.
        Schedulers.io().shutdown();
        SchedulerPoolFactory.shutdown();
    }

    private final Subscription subscription;
    private final Inbox inbox;
    private final Home home;
    private final Worker worker;
    private final ExecutorService network;
    private final CountDownLatch tried = new CountDownLatch(1);
    private final CountDownLatch stopping = new CountDownLatch(1);
    private volatile Brokers.Status status = new Brokers.Status(false, false, "connecting");
    private volatile Backlog backlog = new Backlog();
    private volatile boolean version5 = true;
    private volatile boolean hasSession;
    private volatile @Nullable CountDownLatch serving;
    private Duration retry = FIRST_RETRY;

    Link(Subscription subscription, Inbox inbox, Home home) {
        this.subscription = subscription;
        this.inbox = inbox;
        this.home = home;
        this.worker = new Worker("mqtt", this::step);
        this.network = Executors.newCachedThreadPool(task -> {
            Thread thread = new Thread(task, "tarn-mqtt-io");
            thread.setDaemon(true);
            return thread;
        });
        worker.start();
    }

    Subscription subscription() {
        return subscription;
    }

    Brokers.Status status(Duration patience) {
        awaitQuietly(tried, patience);
        return status;
    }

    /** Asks the link to stop once what it has received is stored. */
    void stop() {
        stopping.countDown();
        backlog.end();
    }

    /** Waits for the link to stop. A commit in progress is given time to be acknowledged, or it would be repeated. */
    void close(boolean endSession) {
        stop();
        CountDownLatch served = serving;
        if (served != null) {
            awaitQuietly(served, Duration.ofMillis(2 * FAREWELL_MILLIS));
        }
        worker.close();
        if (endSession && hasSession) {
            Connection connection = open(new Backlog());
            finish(connection.connect(false).thenCompose(connected -> connection.disconnect()));
        }
        network.shutdown();
    }

    private Duration step() throws InterruptedException {
        Backlog fresh = new Backlog();
        backlog = fresh;
        if (stopping.getCount() == 0) {
            return LONGEST_RETRY;
        }
        Connection connection = null;
        try {
            connection = open(fresh);
            connection.messages().subscribe(fresh);
            boolean retainedAreOld = connection.connect(true).get(ANSWER_SECONDS, TimeUnit.SECONDS);
            hasSession = true;
            serving = new CountDownLatch(1);
            serve(connection, fresh, retainedAreOld);
        } catch (ExecutionException | TimeoutException | TarnException failure) {
            if (version5 && Failures.olderProtocol(failure)) {
                version5 = false;
                return Duration.ZERO;
            }
            version5 = true;
            report(Failures.status(failure));
        } finally {
            hangUp(connection, fresh);
        }
        Duration rest = retry;
        retry = Collections.min(List.of(retry.multipliedBy(2), LONGEST_RETRY));
        return rest;
    }

    /** The broker's answer to subscribing may come behind the session's backlog, so it is not waited for. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback deals with failure too.
    private void serve(Connection connection, Backlog messages, boolean retainedAreOld) throws InterruptedException {
        MqttQos qos = Objects.requireNonNull(MqttQos.fromCode(subscription.qos()));
        connection.subscribe(subscription.filter(), qos).whenComplete((granted, failure) -> {
            if (failure != null) {
                messages.end();
            }
            report(failure == null ? new Brokers.Status(true, false, "subscribed") : Failures.status(failure));
        });
        for (List<Connection.Received> batch = messages.take(); !batch.isEmpty(); batch = messages.take()) {
            List<Inbox.Message> news = batch.stream()
                    .filter(received -> !(retainedAreOld && received.retained()))
                    .map(Connection.Received::message)
                    .toList();
            if (!store(news, messages)) {
                break;
            }
            batch.forEach(received -> received.acknowledge().run());
        }
        if (status.subscribed()) {
            retry = FIRST_RETRY;
            report(new Brokers.Status(false, false, "reconnecting"));
        }
    }

    /**
     * Tries until the messages are durable. False if the connection ends first, when the broker sends them again.
     *
     * <p>Behind a full backlog the connection sends no pings, and the broker would drop it unnoticed. Whatever was stored
     * after that would come again, so it is better to hang up while nothing has been.
     */
    private boolean store(List<Inbox.Message> messages, Backlog from) throws InterruptedException {
        Set<String> progress = new HashSet<>();
        long patienceEnds = System.nanoTime() + LONGEST_STALL.toNanos();
        while (!messages.isEmpty()) {
            try {
                inbox.deliver(subscription.session(), messages, progress);
                return true;
            } catch (IOException | RuntimeException failure) {
                LOG.debug("Messages on {} are waiting", subscription.filter(), failure);
                boolean silent = from.full() && System.nanoTime() - patienceEnds > 0;
                boolean giveUp = (from.ended() || silent) && progress.isEmpty() && subscription.qos() > 0;
                if (giveUp || stopping.await(FIRST_RETRY.toMillis(), TimeUnit.MILLISECONDS)) {
                    return false;
                }
            }
        }
        return true;
    }

    private Connection open(Backlog messages) {
        return Connection.of(subscription, version5, builder -> {
            MqttClientBuilder prepared = builder.addDisconnectedListener(lost -> messages.end())
                    .executorConfig()
                    .nettyExecutor(network)
                    .nettyThreads(1)
                    .applicationScheduler(DIRECTLY)
                    .applyExecutorConfig();
            return subscription.broker().tls() ? prepared.sslConfig(Tls.of(subscription.broker(), home)) : prepared;
        });
    }

    private void hangUp(@Nullable Connection connection, Backlog messages) {
        messages.end();
        if (connection != null) {
            finish(connection.disconnect());
        }
        messages.dispose();
        CountDownLatch served = serving;
        if (served != null) {
            served.countDown();
        }
    }

    private void report(Brokers.Status now) {
        if (!now.equals(status) && stopping.getCount() > 0) {
            LOG.info("MQTT topic {} at {}: {}", subscription.filter(), subscription.broker(), now.details());
        }
        status = now;
        tried.countDown();
    }

    private static void finish(CompletableFuture<?> farewell) {
        try {
            farewell.get(FAREWELL_MILLIS, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException gone) {
            LOG.debug("The broker was already gone", gone);
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private static boolean awaitQuietly(CountDownLatch latch, Duration patience) {
        try {
            return latch.await(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
