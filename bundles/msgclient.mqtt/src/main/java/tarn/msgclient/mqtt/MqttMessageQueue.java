package tarn.msgclient.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import io.reactivex.subscribers.DisposableSubscriber;
import java.util.ArrayList;
import java.util.List;
import tarn.msgclient.mqtt.MqttConnection.ReceivedMqttMessage;

/**
 * Queues one connection's messages until they are stored. Those that arrive during a commit form the next one.
 *
 * <p>MQTT limits unacknowledged messages by number but not by size, and does not limit those of QoS 0. So when the
 * queue is full, the connection's thread blocks here and stops reading from the socket. It also blocks while a large
 * message is being stored, because the heap may have room for only one.
 */
final class MqttMessageQueue extends DisposableSubscriber<ReceivedMqttMessage> {
    private static final int MAX_MESSAGES = 4_096;
    private static final int MAX_BYTES = 4 << 20;

    private List<ReceivedMqttMessage> queued = new ArrayList<>();
    private long bytes;
    private boolean storingLargeBatch;
    private boolean ended;

    @Override
    public synchronized void onNext(ReceivedMqttMessage received) {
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

    /** Stops accepting messages. The broker resends the unacknowledged ones on the next connection. */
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

    /**
     * Waits for messages and takes them all. Call it once the previous ones are stored. Empty if the queue has ended
     * and none is left.
     */
    synchronized List<ReceivedMqttMessage> takeAll() throws InterruptedException {
        storingLargeBatch = false;
        notifyAll();
        while (queued.isEmpty() && !ended) {
            wait();
        }
        List<ReceivedMqttMessage> taken = queued;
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
