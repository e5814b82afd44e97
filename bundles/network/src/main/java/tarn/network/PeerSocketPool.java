package tarn.network;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tarn.api.net.Address;

/** Connections at rest. The one used last is used next, so that the others grow old and are closed. */
final class PeerSocketPool {
    /** Well inside the time after which a peer closes an idle connection. */
    private static final Duration LONGEST_REST = Duration.ofSeconds(45);

    private static final int MOST_PER_PEER = 32;

    private final Map<Address, Deque<PeerSocket>> resting = new HashMap<>();

    /** A connection that the peer has not closed meanwhile, as it does when it restarts. */
    @Nullable
    PeerSocket take(Address peer) {
        for (PeerSocket peerSocket = poll(peer); peerSocket != null; peerSocket = poll(peer)) {
            if (peerSocket.quiet()) {
                return peerSocket;
            }
            peerSocket.close();
        }
        return null;
    }

    synchronized void give(PeerSocket peerSocket) {
        peerSocket.rest();
        Deque<PeerSocket> links = resting.computeIfAbsent(peerSocket.peer(), peer -> new ArrayDeque<>());
        links.addFirst(peerSocket);
        if (links.size() > MOST_PER_PEER) {
            links.removeLast().close();
        }
    }

    /** Returns whether any are left. */
    synchronized boolean closeOld() {
        for (Deque<PeerSocket> links : resting.values()) {
            while (!links.isEmpty() && links.getLast().idleFor(LONGEST_REST)) {
                links.removeLast().close();
            }
        }
        resting.values().removeIf(Deque::isEmpty);
        return !resting.isEmpty();
    }

    synchronized void closeAll(Address peer) {
        Optional.ofNullable(resting.remove(peer)).ifPresent(links -> links.forEach(PeerSocket::close));
    }

    synchronized void closeAll() {
        List.copyOf(resting.keySet()).forEach(this::closeAll);
    }

    private synchronized @Nullable PeerSocket poll(Address peer) {
        Deque<PeerSocket> links = resting.get(peer);
        return links == null ? null : links.pollFirst();
    }
}
