package tarn.http.port;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import tarn.api.error.TarnException;
import tarn.api.net.Address;
import tarn.api.node.Launch;

/**
 * The configuration of the REST port or the peer port.
 *
 * @param external the address that is advertised to others
 * @param internal the address on this machine
 * @param bind whether to listen on the internal address alone, rather than on every interface
 * @param timeoutSeconds how long a command may run before its reply begins; 0 for no limit
 * @param threads how many threads are kept ready
 * @param certificate a PEM file; empty for the node's self-signed one
 */
public record ListenerConfig(
        boolean peer,
        Address external,
        Address internal,
        boolean bind,
        int timeoutSeconds,
        int threads,
        TlsMode ssl,
        String certificate,
        String privateKey) {

    private static final Set<String> WILDCARD_HOSTS = Set.of("0.0.0.0", "[::]");

    public static ListenerConfig fromFlags(boolean peer, Launch launch, TlsMode ssl) {
        int port = peer ? launch.peerPort() : launch.restPort();
        Address internal = address(launch.bind(), port);
        // Without a network key only this machine's nodes are peers.
        boolean local = peer && launch.find("network.key").isEmpty() && isWildcard(internal);
        Address external = launch.find("advertise")
                .map(host -> address(host, port))
                .orElseGet(() -> local ? new Address("127.0.0.1", port) : reachable(internal));
        return new ListenerConfig(peer, external, internal, true, 0, 0, peer ? TlsMode.FALSE : ssl, "", "");
    }

    public static ListenerConfig fromSaved(boolean peer, Map<String, String> saved) {
        return new ListenerConfig(
                peer,
                Address.parse(saved.getOrDefault("external", "")),
                Address.parse(saved.getOrDefault("internal", "")),
                Boolean.parseBoolean(saved.get("bind")),
                Integer.parseInt(saved.getOrDefault("timeout", "0")),
                Integer.parseInt(saved.getOrDefault("threads", "0")),
                TlsMode.of(saved.getOrDefault("ssl", "false")),
                saved.getOrDefault("node_cr", ""),
                saved.getOrDefault("node_key", ""));
    }

    public Map<String, String> toSaved() {
        return Map.of(
                "external", external.toString(),
                "internal", internal.toString(),
                "bind", Boolean.toString(bind),
                "timeout", Integer.toString(timeoutSeconds),
                "threads", Integer.toString(threads),
                "ssl", ssl.optionValue(),
                "node_cr", certificate,
                "node_key", privateKey);
    }

    public static Address address(String host, int port) {
        boolean bareIpv6 = host.contains(":") && !host.startsWith("[");
        return Address.parse((bareIpv6 ? "[" + host + "]" : host) + ":" + port);
    }

    public static boolean isWildcard(Address address) {
        return WILDCARD_HOSTS.contains(address.host());
    }

    /** Replaces a wildcard host, which nobody can call, with this machine's first non-loopback address. */
    public static Address reachable(Address address) {
        if (!isWildcard(address)) {
            return address;
        }
        try {
            String host = NetworkInterface.networkInterfaces()
                    .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
                    .flatMap(NetworkInterface::inetAddresses)
                    .filter(own -> own instanceof Inet4Address && !own.isLoopbackAddress() && !own.isLinkLocalAddress())
                    .map(InetAddress::getHostAddress)
                    .findFirst()
                    .orElse("127.0.0.1");
            return new Address(host, address.port());
        } catch (SocketException failure) {
            throw TarnException.of("list this machine's addresses", failure);
        }
    }

    public boolean usesOwnCertificate() {
        return certificate.isEmpty();
    }

    /** AnyLog's name for the port. */
    public static String name(boolean peer) {
        return peer ? "TCP" : "REST";
    }

    public Address bindAddress() {
        return bind ? internal : new Address("0.0.0.0", internal.port());
    }

    public ListenerConfig withAddressesOf(ListenerConfig other) {
        return new ListenerConfig(
                peer,
                other.external,
                other.internal,
                other.bind,
                timeoutSeconds,
                threads,
                ssl,
                certificate,
                privateKey);
    }

    public boolean usesSameSocket(ListenerConfig other) {
        return bindAddress().equals(other.bindAddress())
                && ssl == other.ssl
                && certificate.equals(other.certificate)
                && privateKey.equals(other.privateKey);
    }
}
