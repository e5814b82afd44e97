package tarn.query.engine.testing;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.Policy;

/** One set of policies that all of a test's nodes share. */
final class InMemoryLedger implements Ledger {
    private final Map<String, Policy> byId = new ConcurrentHashMap<>();
    private final AtomicLong revision = new AtomicLong();

    @Override
    public List<Policy> policies(String type) {
        return byId.values().stream()
                .filter(policy -> policy.type().equals(type))
                .toList();
    }

    @Override
    public Optional<Policy> find(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    @Override
    public boolean save(Policy policy) {
        byId.put(policy.id(), policy);
        revision.incrementAndGet();
        return true;
    }

    @Override
    public boolean drop(String id) {
        byId.remove(id);
        revision.incrementAndGet();
        return true;
    }

    @Override
    public long revision() {
        return revision.get();
    }
}
