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
import tarn.api.http.Listeners;
import tarn.api.http.Route;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.LedgerSync;
import tarn.api.ledger.Policy;
import tarn.api.net.Peers;
import tarn.api.node.Activity;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.Variables;
import tarn.api.wiring.Switchboard;

/** The node's ledger: its copy of the policies, and what keeps that in step with the masters. */
@Component(
        immediate = true,
        service = {NodeLedger.class, Ledger.class, Activity.class, Endpoint.class})
public final class NodeLedger implements Ledger, Activity, Endpoint {
    private static final Duration VERDICT = Duration.ofSeconds(5);
    private static final int ATTEMPTS = 20;

    private final CopyFiles files;
    private final Copy copy;
    private final Membership membership;
    private final Synchronizer synchronizer;

    @Activate
    public NodeLedger(
            @Reference Launch launch,
            @Reference Home home,
            @Reference Settings settings,
            @Reference Variables variables,
            @Reference Listeners listeners,
            @Reference Peers peers,
            @Reference Switchboard switchboard,
            @Reference NodeCloneChecks cloneChecks)
            throws IOException {
        files = new CopyFiles(home);
        copy = files.load();
        membership = new Membership(copy, launch, settings, variables, listeners, cloneChecks);
        synchronizer = new Synchronizer(
                copy,
                files,
                membership,
                new Synchronizer.Surroundings(launch, settings, listeners, peers, switchboard));
        synchronizer.start();
    }

    @Deactivate
    void deactivate() throws IOException {
        synchronizer.close();
    }

    Copy copy() {
        return copy;
    }

    Membership membership() {
        return membership;
    }

    Synchronizer synchronizer() {
        return synchronizer;
    }

    /**
     * Makes a user's change, durably, and waits a little for the masters' verdict.
     *
     * @param local whether the change may stay pending if no master answers
     * @return false if it is pending
     */
    boolean change(Change change, boolean local) {
        return change(change, local, ATTEMPTS);
    }

    private boolean change(Change change, boolean local, int attemptsLeft) {
        CompletableFuture<Optional<TarnException>> verdict = copy.submitIfCurrent(change);
        if (membership.describes(change.policy()) && change.kind() == Change.Kind.INSERT) {
            membership.adopt(change.policy().id());
        }
        synchronizer.wake();
        boolean worthWaiting =
                synchronizer.running() && (!local || synchronizer.trouble().isEmpty());
        Optional<TarnException> unanswered = Optional.of(new TarnException(
                ErrorCode.UNREACHABLE,
                "No master confirmed the change. " + synchronizer.trouble()
                        + " Try again, or give local=true to have it published later."));
        Optional<TarnException> objection = verdict.copy()
                .completeOnTimeout(unanswered, worthWaiting ? VERDICT.toMillis() : 0, TimeUnit.MILLISECONDS)
                .join();
        // The caller is still here, so the change is meant for the policy as it is now, which this copy has just
        // learnt.
        if (attemptsLeft > 1 && objection.filter(Book::outdated).isPresent()) {
            return change(Change.of(change.kind(), change.policy()), local, attemptsLeft - 1);
        }
        boolean pending = objection.equals(unanswered);
        if (pending && !local) {
            copy.retract(change);
        }
        saveAndSend();
        if (objection.isPresent() && !(pending && local)) {
            throw objection.get();
        }
        return !pending;
    }

    /** For changes that nothing would repeat after a crash, as the operator repeats its tables. */
    void saveAndSend() {
        synchronizer.wake();
        try {
            files.save(copy);
        } catch (IOException failure) {
            throw TarnException.of("save the ledger", failure);
        }
    }

    @Override
    public List<Policy> policies(String type) {
        return copy.read(book -> type.equals("*") ? book.all() : book.ofType(type));
    }

    @Override
    public Optional<Policy> find(String id) {
        return copy.read(book -> book.find(id));
    }

    @Override
    public long revision() {
        return copy.revision();
    }

    @Override
    public List<State> states() {
        String details = copy.masters().isEmpty()
                ? "No master: this node keeps its own ledger"
                : ("Following " + Synchronizer.list(copy.masters()) + ", " + copy.pendingCount() + " changes pending. "
                                + synchronizer.trouble())
                        .strip();
        return List.of(new State("Blockchain Sync", synchronizer.running(), details));
    }

    @Override
    public Optional<String> waitingFor() {
        return synchronizer.settled() ? Optional.empty() : Optional.of("the first exchange with the masters");
    }

    @Override
    public List<String> problems() {
        return files.problem().stream().toList();
    }

    @Override
    public List<Route> routes() {
        return List.of(Route.peer(LedgerSync.CHANGED_PATH, Right.WRITER));
    }

    @Override
    public void handle(Exchange exchange) {
        synchronizer.wake();
    }
}
