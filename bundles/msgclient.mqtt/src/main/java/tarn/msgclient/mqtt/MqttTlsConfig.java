package tarn.msgclient.mqtt;

import com.hivemq.client.mqtt.MqttClientSslConfig;
import com.hivemq.client.mqtt.MqttClientSslConfigBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.message.TopicSubscription.BrokerEndpoint;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;

/** Builds a broker's TLS configuration from its files. The library checks the broker's name against its certificate. */
final class MqttTlsConfig {
    private MqttTlsConfig() {}

    static MqttClientSslConfig of(BrokerEndpoint broker, Home home) {
        MqttClientSslConfigBuilder config = MqttClientSslConfig.builder();
        try {
            if (!broker.ca().isEmpty()) {
                config = config.trustManagerFactory(loadTrustManagers(locate(broker.ca(), home)));
            }
            if (!broker.keystore().isEmpty()) {
                config = config.keyManagerFactory(loadKeyManagers(
                        locate(broker.keystore(), home),
                        broker.keystorePassword().toCharArray()));
            }
            return config.build();
        } catch (IOException | GeneralSecurityException failure) {
            throw new TarnException(
                    ErrorCode.BAD_MSG_CLIENT, "'ca' or 'keystore' cannot be read (" + failure + ")", failure);
        }
    }

    /** Certificates and keys must lie in the PEM directory, or in a directory that file commands may access. */
    private static Path locate(String given, Home home) {
        Path pem = home.directory(WorkDirectory.PEM);
        Path file = pem.resolve(given).normalize();
        return file.startsWith(pem) ? file : home.confine(given);
    }

    private static TrustManagerFactory loadTrustManagers(Path file) throws IOException, GeneralSecurityException {
        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        try (InputStream in = Files.newInputStream(file)) {
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                trusted.setCertificateEntry("ca" + trusted.size(), certificate);
            }
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(trusted);
        return factory;
    }

    private static KeyManagerFactory loadKeyManagers(Path file, char[] password)
            throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        try (InputStream in = Files.newInputStream(file)) {
            store.load(in, password);
        }
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, password);
        return factory;
    }
}
