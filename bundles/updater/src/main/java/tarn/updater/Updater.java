package tarn.updater;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.Suggestions;
import tarn.updater.Turns.Turn;

/** Changes this node's bundles: it checks first, then switches, and only then records the change in the home. */
final class Updater {
    private static final Logger LOG = LoggerFactory.getLogger(Updater.class);

    /** Without these, no command could put a bundle back. */
    private static final Set<String> INDISPENSABLE = Set.of("tarn.node", "tarn.http", "tarn.updater");

    /** Every command runs through these, and they can finish one after they have been stopped. */
    private static final Set<String> DISPATCHING = Set.of("tarn.node", "tarn.updater");

    private final Bundles bundles;
    private final UpdateFiles files;
    private final Checks checks;
    private final Swap swap;
    private final Turns turns;

    Updater(Bundles bundles, UpdateFiles files, Checks checks, Swap swap, Turns turns) {
        this.bundles = bundles;
        this.files = files;
        this.checks = checks;
        this.swap = swap;
        this.turns = turns;
    }

    Outcome install(InputStream jar) throws IOException {
        try (Candidate candidate = Candidate.read(files.stage(jar));
                Turn turn = turns.take()) {
            Optional<Bundle> present = bundles.named(candidate.name());
            if (present.isEmpty()) {
                return bringIn(candidate, null, false, turn);
            }
            if (candidate.jar().sameAs(Bundles.file(present.get()))) {
                return new Outcome(describe(present.get()) + " is installed already.", false);
            }
            throw refused(describe(present.get()) + " is installed already. To replace it, use: bundle update");
        }
    }

    Outcome update(InputStream jar) throws IOException {
        try (Candidate candidate = Candidate.read(files.stage(jar));
                Turn turn = turns.take()) {
            Bundle old = bundles.named(candidate.name())
                    .orElseThrow(
                            () -> refused(candidate.name() + " is not on this node. To add it, use: bundle install"));
            return bringIn(candidate, old, false, turn);
        }
    }

    Outcome rollback(String given) throws IOException {
        try (Turn turn = turns.take()) {
            String name = fullName(given);
            Path previous = files.previous(name)
                    .orElseThrow(() -> refused("This node keeps no earlier version of " + name
                            + ". To bring in another version, use: bundle update"));
            try (Candidate candidate = Candidate.read(files.stage(previous))) {
                return bringIn(candidate, bundles.named(name).orElse(null), true, turn);
            }
        }
    }

    Outcome uninstall(String given) throws IOException {
        try (Turn turn = turns.take()) {
            String name = fullName(given);
            Optional<Bundle> present = bundles.named(name);
            if (present.isEmpty()) {
                return new Outcome(name + " is uninstalled already.", false);
            }
            Bundle old = present.get();
            if (INDISPENSABLE.contains(name) || Bundles.isLibrary(old)) {
                throw refused(name + " cannot be uninstalled, as the node's other bundles need it.");
            }
            try (StagedFile oldJar = files.stage(Bundles.file(old))) {
                files.keepAsPrevious(name, oldJar);
            }
            Turns.Work removal = () -> {
                swap.remove(old);
                files.remove(name);
                LOG.info("Uninstalled {}", name);
            };
            if (Bundles.isCalling(old)) {
                turn.endAfterReply(removal);
                return new Outcome(describe(old) + " is uninstalled once this reply has left.", true);
            }
            removal.run();
            return new Outcome("Uninstalled " + describe(old) + ". To undo that, run: bundle rollback " + name, false);
        } catch (BundleException e) {
            throw TarnException.of("uninstall " + given, e);
        }
    }

    private Outcome bringIn(Candidate candidate, @Nullable Bundle old, boolean rollback, Turn turn) throws IOException {
        files.forgetFailedTrials();
        Bundle next = checked(candidate, old);
        if (old != null && Bundles.isLibrary(old)) {
            try (StagedFile oldJar = files.stage(Bundles.file(old))) {
                recordHistory(candidate, oldJar, rollback);
            }
            files.proposeTrial(candidate.name(), candidate.jar());
            turn.endAfterReply(bundles::restartAll);
            return new Outcome(
                    describe(next) + " passed its checks. Other bundles are built on it, so the node now restarts them"
                            + " all, and returns to " + old.getVersion() + " if they do not start.",
                    true);
        }
        if (old != null && Bundles.isCalling(old)) {
            if (!DISPATCHING.contains(candidate.name())) {
                Candidate later = candidate.copiedTo(files.stage(candidate.jar().path()));
                turn.endAfterReply(() -> {
                    try (later) {
                        switchTo(next, later, old, rollback);
                    }
                });
                return new Outcome(
                        describe(next) + " passed its checks. The version that it replaces carries this reply, so the"
                                + " switch is made once the reply has left.",
                        true);
            }
            // The old version must stay installed until this thread has returned through it.
            turn.endAfterReply(() -> {});
        }
        return new Outcome(switchTo(next, candidate, old, rollback), false);
    }

    /** Returns the candidate as a bystander that is ready to start. */
    private Bundle checked(Candidate candidate, @Nullable Bundle old) throws IOException {
        try {
            Bundle next = bundles.installBeside(candidate, files.current(candidate.name()));
            checks.link(next, candidate.classes());
            CompletenessCheck.run(next, candidate.jar().path(), old);
            return next;
        } catch (BundleException e) {
            throw refused(candidate.name() + " was refused: " + e.getMessage() + ". Nothing was changed.");
        }
    }

    private String switchTo(Bundle next, Candidate candidate, @Nullable Bundle old, boolean rollback)
            throws IOException {
        String message;
        // Copied first, so that a full disk stops the update before the switch and not after it.
        try (StagedFile oldJar = old == null ? null : files.stage(Bundles.file(old))) {
            Duration pause = swap.replace(old, next);
            message = old == null
                    ? "Installed " + describe(next) + "."
                    : describe(next) + " replaced " + old.getVersion() + ". Calls to it waited " + pause.toMillis()
                            + " ms.";
            recordHistory(candidate, oldJar, rollback);
        } catch (BundleException e) {
            Throwable cause = e.getCause();
            String reason = describe(next) + " was rolled back: " + e.getMessage()
                    + (cause == null ? ". " : " (" + cause + "). ")
                    + (old == null ? "It is not installed." : "Version " + old.getVersion() + " goes on serving.");
            LOG.warn("{}", reason);
            throw refused(reason);
        }
        files.keep(candidate.name(), candidate.jar());
        LOG.info("{}", message);
        return message;
    }

    /** Neither a second rollback nor a repeated update may make the rollback lead to the wrong version. */
    private void recordHistory(Candidate candidate, @Nullable StagedFile oldJar, boolean rollback) throws IOException {
        if (rollback || oldJar == null) {
            files.forgetPrevious(candidate.name());
        } else if (!candidate.jar().sameAs(oldJar.path())) {
            files.keepAsPrevious(candidate.name(), oldJar);
        }
    }

    /** Takes {@code operator} for {@code tarn.operator}. */
    private String fullName(String given) {
        List<String> names =
                bundles.serving().stream().map(Bundle::getSymbolicName).toList();
        for (String name : List.of(given, "tarn." + given)) {
            if (names.contains(name)
                    || (Candidate.isName(name) && files.previous(name).isPresent())) {
                return name;
            }
        }
        throw refused("This node has no bundle '" + given + "'." + Suggestions.hint(given, names)
                + " To list them, run: get bundles");
    }

    private static String describe(Bundle bundle) {
        return bundle.getSymbolicName() + " " + bundle.getVersion();
    }

    private static TarnException refused(String message) {
        return new TarnException(ErrorCode.UPDATE_REFUSED, message);
    }
}
