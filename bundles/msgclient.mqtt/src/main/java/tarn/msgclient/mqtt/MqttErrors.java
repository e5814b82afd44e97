package tarn.msgclient.mqtt;

import com.hivemq.client.mqtt.exceptions.ConnectionClosedException;
import com.hivemq.client.mqtt.mqtt3.exceptions.Mqtt3ConnAckException;
import com.hivemq.client.mqtt.mqtt3.exceptions.Mqtt3SubAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5SubAckException;
import java.security.cert.CertificateException;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import tarn.api.error.TarnException;
import tarn.api.message.BrokerConnections.SessionStatus;

/** Interprets failures to connect or to subscribe. */
final class MqttErrors {
    private static final Pattern TRANSIENT_REASON = Pattern.compile("SERVER_(UNAVAILABLE|BUSY)|.*_EXCEEDED");

    private MqttErrors() {}

    static SessionStatus toStatus(Throwable failure) {
        Throwable root = failure;
        boolean refused = false;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            String code = reasonCode(cause);
            if (!code.isEmpty()) {
                String words = code.toLowerCase(Locale.ROOT).replace('_', ' ');
                return new SessionStatus(false, !TRANSIENT_REASON.matcher(code).matches(), "the broker says: " + words);
            }
            if (cause instanceof TarnException known) {
                return new SessionStatus(false, true, known.getMessage());
            }
            refused |= cause instanceof CertificateException
                    || (cause instanceof SSLException
                            && !String.valueOf(cause.getMessage()).contains("timed out"));
            root = cause;
        }
        return new SessionStatus(
                false,
                refused,
                Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName()));
    }

    /** Whether the broker may support only MQTT 3.1.1. Such a broker says so, or just closes the connection. */
    static boolean suggestsMqtt3(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof ConnectionClosedException
                    || reasonCode(cause).equals("UNSUPPORTED_PROTOCOL_VERSION")) {
                return true;
            }
        }
        return false;
    }

    private static String reasonCode(Throwable failure) {
        if (failure instanceof Mqtt5ConnAckException refusal) {
            return refusal.getMqttMessage().getReasonCode().name();
        }
        if (failure instanceof Mqtt3ConnAckException refusal) {
            return refusal.getMqttMessage().getReturnCode().name();
        }
        if (failure instanceof Mqtt5SubAckException refusal) {
            return refusal.getMqttMessage().getReasonCodes().get(0).name();
        }
        return failure instanceof Mqtt3SubAckException ? "SUBSCRIPTION_REFUSED" : "";
    }
}
