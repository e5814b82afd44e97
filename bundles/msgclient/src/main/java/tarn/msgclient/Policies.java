package tarn.msgclient;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.Policy;
import tarn.api.load.Mapping;
import tarn.api.load.Mappings;
import tarn.kit.Suggestions;

/** The ledger's mapping policies, read once for each of its revisions. */
final class Policies implements Mappings {
    private final Ledger ledger;
    private final Map<String, Read> read = new ConcurrentHashMap<>();

    private record Read(long revision, Mapping mapping) {}

    Policies(Ledger ledger) {
        this.ledger = ledger;
    }

    @Override
    public Mapping find(String policyId) {
        long revision = ledger.revision();
        Read known = read.get(policyId);
        if (known == null || known.revision() != revision) {
            read.remove(policyId);
            Policy policy = ledger.find(policyId)
                    .filter(found -> found.type().equals(PolicyReader.TYPE))
                    .orElseThrow(() -> unknown(policyId));
            known = new Read(revision, PolicyReader.read(policy));
            read.put(policyId, known);
        }
        return known.mapping();
    }

    private TarnException unknown(String id) {
        List<String> ids =
                ledger.policies(PolicyReader.TYPE).stream().map(Policy::id).toList();
        return new TarnException(
                ErrorCode.BAD_POLICY,
                "There is no mapping policy with the id '" + id + "'." + Suggestions.hint(id, ids)
                        + " Add it with: blockchain insert where policy = !policy");
    }
}
