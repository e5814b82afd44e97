package tarn.node;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.access.Accounts;
import tarn.api.command.Caller;
import tarn.api.command.Invocation;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.PeerCall;
import tarn.api.net.Remote;
import tarn.kit.Json;

/** Finds the rights that the owner of a task or a script has by now. */
@Component(immediate = true, service = OwnerRights.class)
public final class OwnerRights {
    private static final String PATIENCE_SECONDS = "2";
    private static final long LONGEST_LIST = 1 << 20;

    private final Accounts accounts;
    private final Remote remote;
    private final NodeDictionary dictionary;

    @Activate
    public OwnerRights(@Reference Accounts accounts, @Reference Remote remote, @Reference NodeDictionary dictionary) {
        this.accounts = accounts;
        this.remote = remote;
        this.dictionary = dictionary;
    }

    /**
     * The owner, with no more than the right that it began with and still has.
     *
     * @throws TarnException {@code FORBIDDEN} if it is gone, or may no longer run tasks and scripts
     */
    Caller current(Caller owner) {
        // The console, the admin token and the anonymous caller are no users, and cannot be removed.
        if (owner.name().startsWith("(") || owner.name().equals(Caller.OWNER.name())) {
            return owner;
        }
        Caller now = (owner.origin().node().isEmpty() ? accounts.find(owner.name()) : askItsNode(owner))
                .orElseThrow(() -> lost(owner, "is no longer a user"));
        if (now.confined() || !now.right().includes(Right.WRITER)) {
            throw lost(owner, "no longer has the right to run it");
        }
        return owner.limitedTo(now.right());
    }

    /** A site that is cut off keeps its tasks, so only an answer takes a right away. */
    private Optional<Caller> askItsNode(Caller owner) {
        Capture printed = new Capture(LONGEST_LIST);
        String node = owner.origin().node();
        Request request = Request.of("get users where format = json", PeerCall.NODE, printed)
                .withHeaders(Map.of("destination", node, "timeout", PATIENCE_SECONDS));
        try {
            remote.run(new Invocation("", request, dictionary));
        } catch (IOException | TarnException unanswered) {
            return Optional.of(owner);
        }
        return Json.tree("The list of users", printed.text())
                .path(node)
                .valueStream()
                .filter(user -> user.path("Name").asText().equals(owner.name()))
                .map(user ->
                        user.path("Type").asText().equals(Right.ADMIN.word()) ? owner : owner.limitedTo(Right.READER))
                .findFirst();
    }

    private static TarnException lost(Caller owner, String why) {
        return new TarnException(ErrorCode.FORBIDDEN, "Its owner " + owner.name() + " " + why + ".");
    }
}
