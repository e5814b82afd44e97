package tarn.node.script;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.access.UserAccounts;
import tarn.api.command.Caller;
import tarn.api.command.Invocation;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.PeerCall;
import tarn.api.net.RemoteDispatcher;
import tarn.kit.json.Json;
import tarn.node.dictionary.NodeDictionary;
import tarn.node.dispatch.BoundedReplyBuffer;

/** Looks up the current rights of the user who owns a task or a running script. */
@Component(immediate = true, service = OwnerRightsResolver.class)
public final class OwnerRightsResolver {
    private static final String TIMEOUT_SECONDS = "2";
    private static final long MAX_USER_LIST_BYTES = 1 << 20;

    private final UserAccounts accounts;
    private final RemoteDispatcher remoteDispatcher;
    private final NodeDictionary dictionary;

    @Activate
    public OwnerRightsResolver(
            @Reference UserAccounts accounts,
            @Reference RemoteDispatcher remoteDispatcher,
            @Reference NodeDictionary dictionary) {
        this.accounts = accounts;
        this.remoteDispatcher = remoteDispatcher;
        this.dictionary = dictionary;
    }

    /**
     * Returns the owner with the lesser of its original and its current right.
     *
     * @throws TarnException {@code FORBIDDEN} if the user was removed, or may no longer run tasks and scripts
     */
    public Caller withCurrentRights(Caller owner) {
        // The console, the admin token and the anonymous caller are not user accounts, and cannot be removed.
        if (owner.name().startsWith("(") || owner.name().equals(Caller.OWNER.name())) {
            return owner;
        }
        Caller account = (owner.origin().node().isEmpty() ? accounts.find(owner.name()) : findOnOriginNode(owner))
                .orElseThrow(() -> forbidden(owner, "is no longer a user"));
        if (account.confined() || !account.right().includes(Right.WRITER)) {
            throw forbidden(owner, "no longer has the right to run it");
        }
        return owner.limitedTo(account.right());
    }

    /** Asks the owner's node. If that is unreachable the right is kept, so a disconnected site keeps its tasks. */
    private Optional<Caller> findOnOriginNode(Caller owner) {
        BoundedReplyBuffer output = new BoundedReplyBuffer(MAX_USER_LIST_BYTES);
        String node = owner.origin().node();
        Request request = Request.of("get users where format = json", PeerCall.NODE, output)
                .withHeaders(Map.of("destination", node, "timeout", TIMEOUT_SECONDS));
        try {
            remoteDispatcher.run(new Invocation("", request, dictionary));
        } catch (IOException | TarnException unreachable) {
            return Optional.of(owner);
        }
        return Json.tree("The list of users", output.text())
                .path(node)
                .valueStream()
                .filter(user -> user.path("Name").asText().equals(owner.name()))
                .map(user ->
                        user.path("Type").asText().equals(Right.ADMIN.word()) ? owner : owner.limitedTo(Right.READER))
                .findFirst();
    }

    private static TarnException forbidden(Caller owner, String reason) {
        return new TarnException(ErrorCode.FORBIDDEN, "Its owner " + owner.name() + " " + reason + ".");
    }
}
