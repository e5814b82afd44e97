package tarn.node.health;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import tarn.api.error.TarnException;
import tarn.kit.concurrent.CachedThreadPool;

/** Runs each health check on its own thread, so that a hung check neither blocks the caller nor hides the rest. */
final class HealthCheckRunner implements AutoCloseable {
    private static final Duration MAX_WAIT = Duration.ofMillis(500);

    private final CachedThreadPool threads = new CachedThreadPool("health");
    private final Map<String, HealthCheckRun> runs = new HashMap<>();
    private final Duration timeout;

    /** One execution of a check. The previous result is reported until this one completes. */
    private record HealthCheckRun(
            long startNanos, CompletableFuture<List<String>> result, List<String> previousResult) {}

    /** @param timeout how long a check may run before it is reported as a problem */
    HealthCheckRunner(Duration timeout) {
        this.timeout = timeout;
    }

    /** Starts each check that is not already running, waits briefly, and returns the problems found. */
    List<String> runChecks(Map<String, Supplier<List<String>>> checks) {
        Set<String> problems = new LinkedHashSet<>();
        startChecks(checks).forEach((name, run) -> problems.addAll(awaitResult(name, run)));
        return List.copyOf(problems);
    }

    @Override
    public void close() {
        threads.close();
    }

    private synchronized Map<String, HealthCheckRun> startChecks(Map<String, Supplier<List<String>>> checks) {
        runs.keySet().retainAll(checks.keySet());
        Map<String, HealthCheckRun> current = new LinkedHashMap<>();
        checks.forEach((name, check) -> {
            HealthCheckRun run = runs.get(name);
            if (run == null || run.result().isDone()) {
                run = new HealthCheckRun(
                        System.nanoTime(),
                        CompletableFuture.supplyAsync(check, threads)
                                .exceptionally(failure -> describeFailure(name, failure)),
                        run == null ? List.of() : run.result().join());
                runs.put(name, run);
            }
            current.put(name, run);
        });
        return current;
    }

    private static List<String> describeFailure(String name, Throwable wrapped) {
        Throwable failure = Objects.requireNonNullElse(wrapped.getCause(), wrapped);
        return List.of(
                failure instanceof TarnException known
                        ? String.valueOf(known.getMessage())
                        : "The health check of " + name + " failed (" + failure + ").");
    }

    private List<String> awaitResult(String name, HealthCheckRun run) {
        long age = System.nanoTime() - run.startNanos();
        try {
            return run.result().get(MAX_WAIT.toNanos() - age, TimeUnit.NANOSECONDS);
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            return run.previousResult();
        } catch (TimeoutException | ExecutionException stillRunning) {
            return age < timeout.toNanos()
                    ? run.previousResult()
                    : List.of("The health check of %s has had no answer for %d s."
                            .formatted(name, TimeUnit.NANOSECONDS.toSeconds(age)));
        }
    }
}
