package tarn.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.file.Path;
import java.util.Properties;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.net.Address;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.http.port.ListenerConfig;
import tarn.http.port.TlsContexts;
import tarn.http.port.TlsMode;
import tarn.kit.io.DurableFiles;

/** Writes the REST port's current URL into the home, where {@code tarn shell} and {@code tarn exec} look for it. */
final class RestAddressFile {
    private static final Logger LOG = LoggerFactory.getLogger(RestAddressFile.class);

    private RestAddressFile() {}

    static Path path(Home home) {
        return home.directory(WorkDirectory.KEYS).resolve("rest.properties");
    }

    static void write(ListenerConfig rest, Home home) {
        Address bound = rest.bindAddress();
        String local = ListenerConfig.isWildcard(bound) ? "127.0.0.1" : bound.host();
        boolean loopback = local.matches("127\\..*|localhost|\\[::1]");
        boolean https = rest.ssl() == TlsMode.TRUE || (rest.ssl() == TlsMode.AUTO && !loopback);
        // A certificate that the user supplied is issued for the node's external name.
        String host = https && !rest.usesOwnCertificate() ? rest.external().host() : local;
        Properties address = new Properties();
        address.put("version", "1");
        address.put("url", (https ? "https://" : "http://") + host + ":" + bound.port() + "/");
        if (https) {
            address.put(
                    "certificate",
                    TlsContexts.certificateOf(rest, home.directory(WorkDirectory.PEM))
                            .toString());
        }
        Path file = path(home);
        try {
            DurableFiles.write(file, out -> address.store(new OutputStreamWriter(out, UTF_8), null));
        } catch (IOException failure) {
            LOG.warn("Cannot write {}, so 'tarn shell' needs --rest-port", file, failure);
        }
    }
}
