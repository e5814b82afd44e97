package tarn.itests.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Hands out loopback ports below the range that the kernel gives to outgoing connections. */
public final class LoopbackPorts {
    private static final int BLOCKS = 500;
    private static final int BLOCK_SIZE = 10;

    /** The two processes that run the tests have a range each, since a stopped node's ports look free. */
    private static final int FIRST = 10_000 + Integer.getInteger("fork", 0) % 2 * BLOCKS * BLOCK_SIZE;

    private static final AtomicInteger NEXT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(BLOCKS));

    private LoopbackPorts() {}

    /** The first of ten free ports in a row, which is as many as a node may use. */
    public static int freeBlock() {
        return IntStream.range(0, BLOCKS)
                .map(attempt -> FIRST + NEXT.getAndIncrement() % BLOCKS * BLOCK_SIZE)
                .filter(first -> IntStream.range(first, first + BLOCK_SIZE).allMatch(LoopbackPorts::isFree))
                .findFirst()
                .orElseThrow();
    }

    private static boolean isFree(int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return probe.isBound();
        } catch (IOException taken) {
            return false;
        }
    }
}
