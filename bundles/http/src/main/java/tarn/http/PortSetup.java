package tarn.http;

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
 * How one of the two ports is set up.
 *
 * @param external the address that others are told
 * @param internal the address on this machine
 * @param bind whether to listen on the internal address alone, rather than on every interface
 * @param timeoutSeconds how long a command may run before its reply begins; 0 for no limit
 * @param threads how many threads are kept ready
 * @param certificate a PEM file; empty for the node's own
 */
record PortSetup(
        boolean peer,
        Address external,
        Address internal,
        boolean bind,
        int timeoutSeconds,
        int threads,
        Encryption ssl,
        String certificate,
        String privateKey) {

    private static final Set<String> EVERY_INTERFACE = Set.of("0.0.0.0", "[::]");

    static PortSetup fromFlags(boolean peer, Launch launch, Encryption ssl) {
        int port = peer ? launch.peerPort() : launch.restPort();
        Address internal = address(launch.bind(), port);
        // Without a network key only this machine's nodes are peers.
        boolean local = peer && launch.find("network.key").isEmpty() && EVERY_INTERFACE.contains(internal.host());
        Address external = launch.find("advertise")
                .map(host -> address(host, port))
                .orElseGet(() -> local ? new Address("127.0.0.1", port) : reachable(internal));
        return new PortSetup(peer, external, internal, true, 0, 0, peer ? Encryption.FALSE : ssl, "", "");
    }

    static PortSetup fromSaved(boolean peer, Map<String, String> saved) {
        return new PortSetup(
                peer,
                Address.parse(saved.getOrDefault("external", "")),
                Address.parse(saved.getOrDefault("internal", "")),
                Boolean.parseBoolean(saved.get("bind")),
                Integer.parseInt(saved.getOrDefault("timeout", "0")),
                Integer.parseInt(saved.getOrDefault("threads", "0")),
                Encryption.of(saved.getOrDefault("ssl", "false")),
                saved.getOrDefault("node_cr", ""),
                saved.getOrDefault("node_key", ""));
    }

    Map<String, String> toSaved() {
        return Map.of(
                "external", external.toString(),
                "internal", internal.toString(),
                "bind", Boolean.toString(bind),
                "timeout", Integer.toString(timeoutSeconds),
                "threads", Integer.toString(threads),
                "ssl", ssl.word(),
                "node_cr", certificate,
                "node_key", privateKey);
    }

    static Address address(String host, int port) {
        boolean bareIpv6 = host.contains(":") && !host.startsWith("[");
        return Address.parse((bareIpv6 ? "[" + host + "]" : host) + ":" + port);
    }

    /** Nobody can call "every interface", so this machine's first outward address stands in for it. */
    static Address reachable(Address address) {
        if (!EVERY_INTERFACE.contains(address.host())) {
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

    /** AnyLog's name for it. */
    static String name(boolean peer) {
        return peer ? "TCP" : "REST";
    }

    /** The address that the socket is bound to. */
    Address bound() {
        return bind ? internal : new Address("0.0.0.0", internal.port());
    }

    /** These settings at another's addresses. */
    PortSetup at(PortSetup other) {
        return new PortSetup(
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

    boolean sameSocket(PortSetup other) {
        return bound().equals(other.bound())
                && ssl == other.ssl
                && certificate.equals(other.certificate)
                && privateKey.equals(other.privateKey);
    }
}
