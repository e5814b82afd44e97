package tarn.intake.watch;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import tarn.api.error.TarnException;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.intake.refusal.ErrorDirectory;

/** The watch directory. A file is claimed, loaded, and kept for a time in case its writer was only pausing. */
final class DataWatch {
    private static final String TAKEN = ".taken";
    private static final Duration EMPTY_GRACE = Duration.ofSeconds(3);
    private static final long REVIEW_NANOS = Duration.ofSeconds(1).toNanos();

    /** Files are looked at again less often the more there are, so that they cost an idle node little. */
    private static final long REVIEW_NANOS_PER_FILE = Duration.ofMillis(2).toNanos();

    private final Home home;
    private final FileLoader loader;
    private final RangeLoader ranges;
    private final ErrorLog errorLog;
    private final Arrivals arrivals;
    private final Linger linger;
    private final List<Claim> claims = new ArrayList<>();
    private final Set<Path> recovered = new HashSet<>();
    private final Set<Path> refusing = new HashSet<>();

    /** Why files of a name are waiting. Later ones wait behind, since they may continue the first. */
    private final Map<Path, String> waiting = new HashMap<>();

    private long nextReview = System.nanoTime();

    DataWatch(Home home, FileLoader loader, ErrorDirectory errors, ErrorLog errorLog, Duration settle, Linger linger) {
        this.home = home;
        this.loader = loader;
        this.ranges = new RangeLoader(loader, errors, errorLog);
        this.errorLog = errorLog;
        this.arrivals = new Arrivals(settle, file -> DataFileName.of(file).isPresent());
        this.linger = linger;
    }

    void poll(BooleanSupplier stopping) throws IOException {
        if (!loader.running()) {
            return;
        }
        Path watched = home.directory(WorkDirectory.WATCH);
        // The second place serves a watch directory that is a mount of its own, since a claim must be a rename.
        List<Path> places = List.of(home.directory(WorkDirectory.DATA).resolve(TAKEN), watched.resolve(TAKEN));
        for (Path place : places) {
            if (!recovered.contains(place)) {
                claims.addAll(Claim.recover(place));
                recovered.add(place);
            }
        }
        if (System.nanoTime() - nextReview >= 0) {
            review(stopping);
            nextReview = System.nanoTime() + REVIEW_NANOS + claims.size() * REVIEW_NANOS_PER_FILE;
        }
        for (Path file : arrivals.in(watched)) {
            if (stopping.getAsBoolean() || !loader.running()) {
                return;
            }
            if (!waiting.containsKey(file.getFileName()) && arrivals.unchanged(file)) {
                tryToTake(file, places);
            }
        }
    }

    /** One file that cannot be taken must not hold up the rest. */
    private void tryToTake(Path file, List<Path> places) {
        try {
            take(file, places);
            refusing.remove(file);
        } catch (IOException | TarnException failure) {
            if (refusing.add(file)) {
                errorLog.add(TarnException.of("take the watched file " + file, failure)
                        .getMessage());
            }
        }
    }

    private void take(Path file, List<Path> places) throws IOException {
        // An empty file is most likely one that its writer has only begun.
        if (file.toFile().length() == 0 && arrivals.stillFor(file).compareTo(EMPTY_GRACE) < 0) {
            return;
        }
        if (!Files.isReadable(file) && Files.exists(file)) {
            throw new AccessDeniedException(file.toString());
        }
        Optional<Claim> claim;
        try {
            claim = Claim.take(file, places.get(0));
        } catch (AtomicMoveNotSupportedException otherMount) {
            claim = Claim.take(file, places.get(1));
        }
        if (claim.isPresent()) {
            claims.add(claim.get());
            if (Files.size(claim.get().file()) == 0) {
                ranges.load(claim.get());
            }
            advance(claim.get());
        }
    }

    private void review(BooleanSupplier stopping) throws IOException {
        Set<Path> blocked = new HashSet<>();
        List<Claim> loaded = new ArrayList<>();
        for (Iterator<Claim> each = claims.iterator(); each.hasNext() && !stopping.getAsBoolean(); ) {
            Claim claim = each.next();
            Path name = claim.file().getFileName();
            if (Files.notExists(claim.file())) {
                each.remove();
                waiting.remove(name);
            } else if (blocked.contains(name) || !advance(claim)) {
                blocked.add(name);
            } else {
                loaded.add(claim);
            }
        }
        for (Claim claim : linger.expired(loaded)) {
            if (!claim.open()) {
                claim.delete();
                claims.remove(claim);
            }
        }
    }

    /** Loads what the file holds beyond what is done. False if that has to wait. */
    private boolean advance(Claim claim) {
        Path name = claim.file().getFileName();
        try {
            if (claim.open()) {
                ranges.load(claim);
                claim.finishRange();
                waiting.remove(name);
            }
            return true;
        } catch (IOException | TarnException failure) {
            String why = TarnException.of("read it", failure).getMessage();
            if (!why.equals(waiting.put(name, why)) && !Thread.currentThread().isInterrupted()) {
                errorLog.add("The watched file " + name + " will be tried again. " + why);
            }
            return false;
        }
    }
}
