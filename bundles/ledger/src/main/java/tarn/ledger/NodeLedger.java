package tarn.ledger;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.HttpListeners;
import tarn.api.http.Route;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.LedgerSyncProtocol;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.api.net.PeerClient;
import tarn.api.node.Activity;
import tarn.api.node.DiskSpace;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.Variables;
import tarn.api.wiring.Switchboard;
import tarn.kit.json.Json;
import tarn.ledger.identity.NodeCloneEnvironment;
import tarn.ledger.identity.NodeMembership;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyParser;
import tarn.ledger.state.ChangeKind;
import tarn.ledger.state.LocalLedger;
import tarn.ledger.state.LocalLedgerFiles;
import tarn.ledger.state.PolicyChange;
import tarn.ledger.state.PolicySet;

/** The {@link Ledger} service. It owns the local copy of the policies and the thread that synchronizes it. */
@Component(
        immediate = true,
        service = {NodeLedger.class, Ledger.class, Activity.class, Endpoint.class})
public final class NodeLedger implements Ledger, Activity, Endpoint {
    private static final Duration CONFIRM_TIMEOUT = Duration.ofSeconds(5);
    private static final int MAX_ATTEMPTS = 20;

    private final DiskSpace disk;
    private final LocalLedgerFiles files;
    private final LocalLedger localLedger;
    private final NodeMembership membership;
    private final LedgerSynchronizer synchronizer;
    private final int maxNesting;

    @Activate
    public NodeLedger(
            @Reference Launch launch,
            @Reference Home home,
            @Reference DiskSpace disk,
            @Reference Settings settings,
            @Reference Variables variables,
            @Reference HttpListeners listeners,
            @Reference PeerClient peerClient,
            @Reference Switchboard switchboard,
            @Reference NodeCloneEnvironment cloneChecks)
            throws IOException {
        this.disk = disk;
        maxNesting = launch.limits().nesting();
        files = new LocalLedgerFiles(home);
        localLedger = files.load();
        membership = new NodeMembership(localLedger, launch, settings, variables, listeners, cloneChecks);
        synchronizer = new LedgerSynchronizer(
                localLedger,
                files,
                membership,
                new LedgerSynchronizer.SyncServices(launch, settings, listeners, peerClient, switchboard));
        synchronizer.start();
    }

    @Deactivate
    void deactivate() throws IOException {
        synchronizer.close();
    }

    public LocalLedger localLedger() {
        return localLedger;
    }

    NodeMembership membership() {
        return membership;
    }

    public LedgerSynchronizer synchronizer() {
        return synchronizer;
    }

    /**
     * Saves a user's change, and waits briefly for the masters to confirm it.
     *
     * @param mayStayPending whether the change is kept for later if no master answers
     * @return false if it is pending
     */
    public boolean submitAndAwait(PolicyChange change, boolean mayStayPending) {
        return submitAndAwait(change, mayStayPending, MAX_ATTEMPTS);
    }

    private boolean submitAndAwait(PolicyChange change, boolean mayStayPending, int attemptsLeft) {
        CompletableFuture<Optional<TarnException>> outcome = localLedger.submitIfCurrent(change);
        if (membership.describesThisNode(change.policy()) && change.kind() == ChangeKind.INSERT) {
            membership.adopt(change.policy().id());
        }
        synchronizer.wake();
        boolean worthWaiting = synchronizer.isRunning()
                && (!mayStayPending || synchronizer.lastFailure().isEmpty());
        Optional<TarnException> unanswered = Optional.of(new TarnException(
                ErrorCode.UNREACHABLE,
                "No master confirmed the change. " + synchronizer.lastFailure()
                        + " Try again, or give local=true to have it published later."));
        Optional<TarnException> rejection = outcome.copy()
                .completeOnTimeout(unanswered, worthWaiting ? CONFIRM_TIMEOUT.toMillis() : 0, TimeUnit.MILLISECONDS)
                .join();
        // The caller is waiting, so the change is meant for the latest version, which this node has just read.
        if (attemptsLeft > 1 && rejection.filter(PolicySet::isVersionConflict).isPresent()) {
            return submitAndAwait(PolicyChange.of(change.kind(), change.policy()), mayStayPending, attemptsLeft - 1);
        }
        boolean pending = rejection.equals(unanswered);
        if (pending && !mayStayPending) {
            localLedger.retract(change);
        }
        saveAndSend();
        if (rejection.isPresent() && !(pending && mayStayPending)) {
            throw rejection.get();
        }
        return !pending;
    }

    /** Saves at once, for changes that nothing would repeat after a crash. Publishing a table is repeated. */
    void saveAndSend() {
        synchronizer.wake();
        // Dropping a view is a change to the ledger, and must work on a full disk.
        disk.runWithReserve(() -> {
            try {
                files.save(localLedger);
            } catch (IOException failure) {
                throw TarnException.of("save the ledger", failure);
            }
        });
    }

    @Override
    public List<Policy> policies(String type) {
        return type.equals("*") ? localLedger.all() : localLedger.ofType(type);
    }

    @Override
    public Optional<Policy> find(String id) {
        return localLedger.find(id);
    }

    @Override
    public boolean save(Policy policy) {
        Policy checked =
                PolicyFields.withIdAndDate(PolicyParser.parse(Json.toText(PolicyFields.toMap(policy)), maxNesting));
        ChangeKind kind = find(checked.id()).isPresent() ? ChangeKind.UPDATE : ChangeKind.INSERT;
        return submitAndAwait(PolicyChange.of(kind, checked), true);
    }

    @Override
    public boolean drop(String id) {
        return submitAndAwait(PolicyChange.of(ChangeKind.DROP, PolicyFields.idOnly(id)), true);
    }

    @Override
    public long revision() {
        return localLedger.revision();
    }

    @Override
    public List<State> states() {
        String details = localLedger.masters().isEmpty()
                ? "No master: this node keeps its own ledger"
                : ("Following " + Address.formatList(localLedger.masters()) + ", " + localLedger.pendingCount()
                                + " changes pending. " + synchronizer.lastFailure())
                        .strip();
        return List.of(new State("Blockchain Sync", synchronizer.isRunning(), details));
    }

    @Override
    public Optional<String> waitingFor() {
        return synchronizer.isReady() ? Optional.empty() : Optional.of("the first exchange with the masters");
    }

    @Override
    public List<String> problems() {
        return files.saveFailure().stream().toList();
    }

    @Override
    public List<Route> routes() {
        return List.of(Route.peer(LedgerSyncProtocol.CHANGED_PATH, Right.WRITER));
    }

    @Override
    public void handle(Exchange exchange) {
        synchronizer.wake();
    }
}
