package tarn.msgclient.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import io.reactivex.subscribers.DisposableSubscriber;
import java.util.ArrayList;
import java.util.List;

/**
 * The messages of one connection that are not yet stored. Those that arrive during a commit make up the next.
 *
 * <p>MQTT bounds unacknowledged messages by number and not by size, and those of QoS 0 not at all. So once the backlog
 * is full, the connection's own thread waits here, which stops it reading from the socket. It also
 * waits while a large message is being stored, as the heap may have room for only one.
 */
final class MqttMessageQueue extends DisposableSubscriber<MqttConnection.ReceivedMqttMessage> {
    private static final int MAX_MESSAGES = 4_096;
    private static final int MAX_BYTES = 4 << 20;

    private List<MqttConnection.ReceivedMqttMessage> queued = new ArrayList<>();
    private long bytes;
    private boolean storingLargeBatch;
    private boolean ended;

    @Override
    public synchronized void onNext(MqttConnection.ReceivedMqttMessage received) {
        if (!ended) {
            queued.add(received);
            bytes += received.message().payload().length;
            notifyAll();
        }
        try {
            while (!ended && isFull()) {
                wait();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            end();
        }
    }

    @Override
    public void onError(Throwable sessionEnded) {
        end();
    }

    @Override
    public void onComplete() {
        end();
    }

    /** Takes no more messages. Those not acknowledged come again with the next connection. */
    synchronized void end() {
        ended = true;
        notifyAll();
    }

    synchronized boolean isFull() {
        return storingLargeBatch || bytes >= MAX_BYTES || queued.size() >= MAX_MESSAGES;
    }

    synchronized boolean isEnded() {
        return ended;
    }

    /** Once those taken before are stored, waits for more and takes them all. Empty when ended with none left. */
    synchronized List<MqttConnection.ReceivedMqttMessage> takeAll() throws InterruptedException {
        storingLargeBatch = false;
        notifyAll();
        while (queued.isEmpty() && !ended) {
            wait();
        }
        List<MqttConnection.ReceivedMqttMessage> taken = queued;
        if (ended) {
            // These can no longer be acknowledged, so the broker will send them again.
            taken.removeIf(received -> received.qos() != MqttQos.AT_MOST_ONCE);
        }
        queued = new ArrayList<>();
        storingLargeBatch = bytes > 2L * MAX_BYTES;
        bytes = 0;
        notifyAll();
        return taken;
    }
}
