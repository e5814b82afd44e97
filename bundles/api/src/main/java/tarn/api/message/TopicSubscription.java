package tarn.api.message;

/**
 * One topic filter at a broker. Each has a connection and a session of its own, so filters may overlap and a topic that
 * is blocked does not delay the others.
 *
 * @param session the MQTT client id, under which the broker keeps messages while the node is away
 */
public record TopicSubscription(String session, BrokerEndpoint broker, String filter, int qos) {

    /**
     * How to reach a broker. Text that was not given is empty.
     *
     * @param ca the path of the PEM certificates to trust in place of the platform's
     * @param keystore the path of a PKCS #12 file with the client's own certificate and key
     */
    public record BrokerEndpoint(
            String host,
            int port,
            String user,
            String password,
            boolean tls,
            String ca,
            String keystore,
            String keystorePassword) {
        /** Leaves out the passwords. */
        @Override
        public String toString() {
            return host + ":" + port;
        }
    }
}
