package tarn.msgclient;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.Policy;
import tarn.api.load.MappingPolicies;
import tarn.api.load.RowMapping;
import tarn.kit.command.SpellingSuggester;

/** Caches the ledger's parsed mapping policies until the ledger's revision changes. */
final class MappingPolicyCache implements MappingPolicies {
    private final Ledger ledger;
    private final Map<String, CachedMapping> cache = new ConcurrentHashMap<>();

    private record CachedMapping(long revision, RowMapping mapping) {}

    MappingPolicyCache(Ledger ledger) {
        this.ledger = ledger;
    }

    @Override
    public RowMapping find(String policyId) {
        long revision = ledger.revision();
        CachedMapping cached = cache.get(policyId);
        if (cached == null || cached.revision() != revision) {
            cache.remove(policyId);
            Policy policy = ledger.find(policyId)
                    .filter(found -> found.type().equals(MappingPolicyParser.TYPE))
                    .orElseThrow(() -> unknownPolicy(policyId));
            cached = new CachedMapping(revision, MappingPolicyParser.parse(policy));
            cache.put(policyId, cached);
        }
        return cached.mapping();
    }

    private TarnException unknownPolicy(String id) {
        List<String> ids = ledger.policies(MappingPolicyParser.TYPE).stream()
                .map(Policy::id)
                .toList();
        return new TarnException(
                ErrorCode.BAD_POLICY,
                "There is no mapping policy with the id '" + id + "'." + SpellingSuggester.hint(id, ids)
                        + " Add it with: blockchain insert where policy = !policy");
    }
}
