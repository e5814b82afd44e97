package tarn.ledger;

import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tarn.api.node.Settings;

/** The ids under which this home has numbered rows: its member id, and others that it drew when it had to. */
final class OriginIds {
    private static final String KIND = "origin";
    private static final int GREATEST_ID = 999_999_999;

    private final Settings settings;
    private final int memberId;
    private volatile List<Integer> ids;
    private boolean memberIdSaved;

    OriginIds(Settings settings, int memberId) {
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

    static int draw() {
        return 1 + new SecureRandom().nextInt(GREATEST_ID);
    }

    /** Oldest first. The last is in use. */
    List<Integer> all() {
        return ids;
    }

    /** Records the id in use, which must be done before rows are stored under it. */
    synchronized int current() {
        if (!memberIdSaved) {
            settings.put(KIND, Integer.toString(memberId), Map.of());
            memberIdSaved = true;
        }
        return ids.get(ids.size() - 1);
    }

    synchronized int renew() {
        current();
        int id = draw();
        settings.put(KIND, Integer.toString(id), Map.of());
        List<Integer> longer = new ArrayList<>(ids);
        longer.add(id);
        ids = List.copyOf(longer);
        return id;
    }
}
