package tarn.api.message;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** Receives what the broker connections read, and stores it as the message clients' topics say. */
@ProviderType
@ProvidedBy("tarn.msgclient")
public interface MessageReceiver {
    List<TopicSubscription> subscriptions();

    /**
     * Returns once every message is durable, as rows or in the error directory, and may be acknowledged. After a
     * failure, call again with the same messages.
     *
     * @param progress empty at first, and passed again on each repeat, so that nothing is stored twice
     */
    void deliver(String session, List<BrokerMessage> messages, Set<String> progress) throws IOException;

    /** A published message. */
    @SuppressWarnings("ArrayRecordComponent") // Payloads are handed over without copying, and never compared.
    record BrokerMessage(String topic, byte[] payload) {}
}
