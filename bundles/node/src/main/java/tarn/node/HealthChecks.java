package tarn.node;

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
import tarn.kit.SpareThreads;

/** Runs health checks on threads of their own, so that one that hangs neither holds up the caller nor hides the rest. */
final class HealthChecks implements AutoCloseable {
    private static final Duration WAIT = Duration.ofMillis(500);

    private final SpareThreads threads = new SpareThreads("health");
    private final Map<String, Run> runs = new HashMap<>();
    private final Duration patience;

    /** A question under way or answered, and the answer that stands until it is. */
    private record Run(long began, CompletableFuture<List<String>> answer, List<String> earlier) {}

    /** @param patience how long a check may take before that is a problem itself */
    HealthChecks(Duration patience) {
        this.patience = patience;
    }

    /** Asks each check that is not still at work on an earlier question. */
    List<String> ask(Map<String, Supplier<List<String>>> checks) {
        Set<String> problems = new LinkedHashSet<>();
        begin(checks).forEach((name, run) -> problems.addAll(outcome(name, run)));
        return List.copyOf(problems);
    }

    @Override
    public void close() {
        threads.close();
    }

    private synchronized Map<String, Run> begin(Map<String, Supplier<List<String>>> checks) {
        runs.keySet().retainAll(checks.keySet());
        Map<String, Run> current = new LinkedHashMap<>();
        checks.forEach((name, check) -> {
            Run run = runs.get(name);
            if (run == null || run.answer().isDone()) {
                run = new Run(
                        System.nanoTime(),
                        CompletableFuture.supplyAsync(check, threads).exceptionally(failure -> failed(name, failure)),
                        run == null ? List.of() : run.answer().join());
                runs.put(name, run);
            }
            current.put(name, run);
        });
        return current;
    }

    private static List<String> failed(String name, Throwable wrapped) {
        Throwable failure = Objects.requireNonNullElse(wrapped.getCause(), wrapped);
        return List.of(
                failure instanceof TarnException known
                        ? String.valueOf(known.getMessage())
                        : "The health check of " + name + " failed (" + failure + ").");
    }

    private List<String> outcome(String name, Run run) {
        long age = System.nanoTime() - run.began();
        try {
            return run.answer().get(WAIT.toNanos() - age, TimeUnit.NANOSECONDS);
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            return run.earlier();
        } catch (TimeoutException | ExecutionException unanswered) {
            return age < patience.toNanos()
                    ? run.earlier()
                    : List.of("The health check of %s has had no answer for %d s."
                            .formatted(name, TimeUnit.NANOSECONDS.toSeconds(age)));
        }
    }
}
