package tarn.bench.measure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Times work that is repeated: it warms up, and is then measured for the given seconds. */
public record RepeatTimer(double seconds) {
    private static final int FEWEST_SAMPLES = 3;

    /**
     * Work this quick is mostly code that runs once for each request, which is compiled only after thousands of them.
     */
    private static final double QUICK_MILLIS = 2;

    /** Work this slow is timed once. Warming up would change little of it. */
    private static final double SLOW_MILLIS = 5_000;

    private static final int RUNS_UNTIL_COMPILED = 40_000;
    private static final int MOST_WARM_UP_ROUNDS = 6;

    /** Something to time. */
    @FunctionalInterface
    public interface Work {
        void run() throws Exception;
    }

    /** What one of several threads does. */
    @FunctionalInterface
    public interface Share {
        void run(int thread) throws Exception;
    }

    public static double millis(Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }

    public double medianMillis(Work work) throws Exception {
        int runs = 0;
        for (int round = 0; round < MOST_WARM_UP_ROUNDS && runs < RUNS_UNTIL_COMPILED; round++) {
            List<Double> warmUp = samples(work, seconds, 1);
            if (warmUp.get(0) > SLOW_MILLIS) {
                return warmUp.get(0);
            }
            if (warmUp.size() == 1) {
                // Work that fills a round has been compiled by its end, and is timed only as often as it must be.
                return percentile(samples(work, 0, FEWEST_SAMPLES), 50);
            }
            runs += warmUp.size();
            if (percentile(warmUp, 10) > QUICK_MILLIS) {
                break;
            }
        }
        return percentile(samples(work, seconds, FEWEST_SAMPLES), 50);
    }

    public static List<Double> samples(Work work, double seconds, int fewest) throws Exception {
        List<Double> samples = new ArrayList<>();
        long end = System.nanoTime() + (long) (seconds * 1e9);
        while (samples.size() < fewest || System.nanoTime() < end) {
            samples.add(millis(work));
        }
        return samples;
    }

    public static double percentile(List<Double> samples, double percent) {
        List<Double> sorted = samples.stream().sorted().toList();
        return sorted.get(Math.min(sorted.size() - 1, (int) (sorted.size() * percent / 100)));
    }

    /** Runs a share on each of some threads, and waits for them all. */
    public static void runConcurrently(int threads, Share share) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            List<Callable<Integer>> shares = IntStream.range(0, threads)
                    .<Callable<Integer>>mapToObj(thread -> () -> {
                        share.run(thread);
                        return thread;
                    })
                    .toList();
            for (Future<Integer> done : pool.invokeAll(shares)) {
                done.get();
            }
        } finally {
            pool.shutdownNow();
        }
    }

    /** Repeats a check until it holds. A check that throws has not held yet. */
    public static void await(String what, Callable<Boolean> check) throws InterruptedException {
        long end = System.nanoTime() + Duration.ofMinutes(5).toNanos();
        Exception last = null;
        while (System.nanoTime() < end) {
            try {
                if (check.call()) {
                    return;
                }
            } catch (Exception notYet) {
                last = notYet;
            }
            Thread.sleep(10);
        }
        throw new IllegalStateException("Gave up waiting for " + what, last);
    }
}
