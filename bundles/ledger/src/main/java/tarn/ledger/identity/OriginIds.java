package tarn.ledger.identity;

import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tarn.api.node.Settings;

/** The origin ids under which this home has numbered rows: its member id, and any that it has renewed since. */
public final class OriginIds {
    private static final String KIND = "origin";
    private static final int MAX_ID = 999_999_999;

    private final Settings settings;
    private final int memberId;
    private volatile List<Integer> ids;
    private boolean memberIdSaved;

    public OriginIds(Settings settings, int memberId) {
        this.settings = settings;
        this.memberId = memberId;
        List<Integer> saved = new ArrayList<>(
                settings.all(KIND).keySet().stream().map(Integer::valueOf).toList());
        // A copied home has a new member id, and the ids of the rows that it was copied with.
        memberIdSaved = saved.contains(memberId);
        if (!memberIdSaved) {
            saved.add(memberId);
        }
        ids = List.copyOf(saved);
    }

    static int randomId() {
        return 1 + new SecureRandom().nextInt(MAX_ID);
    }

    /** Oldest first. The last is in use. */
    public List<Integer> all() {
        return ids;
    }

    /** Records the id in use, which must be done before rows are stored under it. */
    public synchronized int current() {
        if (!memberIdSaved) {
            settings.put(KIND, Integer.toString(memberId), Map.of());
            memberIdSaved = true;
        }
        return ids.get(ids.size() - 1);
    }

    public synchronized int renew() {
        current();
        int id = randomId();
        settings.put(KIND, Integer.toString(id), Map.of());
        List<Integer> extended = new ArrayList<>(ids);
        extended.add(id);
        ids = List.copyOf(extended);
        return id;
    }
}
