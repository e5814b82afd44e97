package tarn.network;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jetty.io.Transport;
import org.slf4j.LoggerFactory;
import tarn.api.http.HttpListeners;
import tarn.api.net.Address;

/**
 * The connections to one peer. Jetty keeps a separate pool for each transport, so replacing a peer's route makes later
 * calls connect afresh, and leaves the calls in progress alone.
 */
final class PeerConnectionGroup extends Transport.TCPIP {
    private final Address peer;
    private final Set<SocketChannel> channels = ConcurrentHashMap.newKeySet();
    private volatile String proof = "";
    private volatile long lastReplyNanos = System.nanoTime();
    private int activeCalls;
    private boolean retired;

    PeerConnectionGroup(Address peer) {
        this.peer = peer;
    }

    /** Runs before each new connection, because a peer that has restarted expects a new proof. */
    InetSocketAddress prepareConnection(HttpListeners listeners) throws IOException {
        InetAddress host = InetAddress.getByName(peer.host());
        if (listeners.networkKey().isEmpty()) {
            if (!host.isLoopbackAddress()) {
                throw new ConnectException(
                        "peers off loopback need a network key. Write one with 'tarn network-key FILE',"
                                + " and run every node with --network-key FILE");
            }
            proof = listeners.proofFor(peer);
        }
        return new InetSocketAddress(host, peer.port());
    }

    @Override
    public SocketChannel newSelectableChannel() throws IOException {
        SocketChannel channel = SocketChannel.open().setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        channels.removeIf(known -> !known.isOpen());
        channels.add(channel);
        return channel;
    }

    Address peer() {
        return peer;
    }

    /** Empty in a network that has a key. */
    String proof() {
        return proof;
    }

    void recordReply() {
        lastReplyNanos = System.nanoTime();
    }

    boolean isConnectedButSilentFor(Duration time) {
        return System.nanoTime() - lastReplyNanos > time.toNanos()
                && channels.stream().anyMatch(SocketChannel::isConnected);
    }

    boolean isConnecting() {
        return channels.stream().anyMatch(SocketChannel::isConnectionPending);
    }

    /** Counts a call as using the route until it calls {@link #release}. Returns false if the route is retired. */
    synchronized boolean acquire() {
        activeCalls += retired ? 0 : 1;
        return !retired;
    }

    /** Turns new calls away. Jetty closes the idle connections when they time out. */
    synchronized void retire() {
        retired = true;
    }

    synchronized void release() {
        if (--activeCalls == 0 && retired) {
            channels.stream().filter(SocketChannel::isConnectionPending).forEach(this::closeQuietly);
        }
    }

    private void closeQuietly(SocketChannel channel) {
        try {
            channel.close();
        } catch (IOException failure) {
            LoggerFactory.getLogger(PeerConnectionGroup.class).debug("Cannot close a socket to {}", peer, failure);
        }
    }

    @Override
    public boolean equals(Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }
}
