package tarn.http;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import tarn.api.command.Caller;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Settings;
import tarn.kit.Digests;
import tarn.kit.Suggestions;

/** The node's users. A password is hashed slowly once; while it stays right, a quick hash in memory stands in. */
final class Users {
    private static final String KIND = "user";
    private static final String PASSWORD = "password";
    private static final String TOKEN = "token";

    /** Guessing must not take every core, nor every place for a request. */
    private static final int MOST_WAITING = 64;

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private final Settings settings;
    private final ReentrantLock hashing = new ReentrantLock(true);
    private final Map<String, String> quickHashes = new ConcurrentHashMap<>();
    private volatile Map<String, Map<String, String>> records;

    Users(Settings settings) {
        this.settings = settings;
        this.records = settings.all(KIND);
    }

    boolean any() {
        return !records.isEmpty();
    }

    List<Caller> all() {
        return records.entrySet().stream()
                .map(user -> caller(user.getKey(), user.getValue()))
                .toList();
    }

    /** Adds a user, or gives one a new right and password, which ends their token. */
    synchronized void add(Caller user, String password) {
        Map<String, String> old = records.get(user.name());
        if (old != null
                && caller(user.name(), old).equals(user)
                && Secrets.matches(password, old.getOrDefault(PASSWORD, ""))) {
            return;
        }
        save(user.name(), Map.of("right", user.right().name(), PASSWORD, Secrets.slowHash(password)));
    }

    synchronized void remove(String name) {
        require(name);
        settings.remove(KIND, name);
        records = settings.all(KIND);
        quickHashes.remove(name);
    }

    /** Returns a new token, which replaces the user's last and is not kept. */
    synchronized String issueToken(String name) {
        String token = Secrets.token();
        Map<String, String> record = new LinkedHashMap<>(require(name));
        record.put(TOKEN, Digests.of(token));
        save(name, record);
        return token;
    }

    Optional<Caller> byToken(String token) {
        String hash = Digests.of(token);
        return records.entrySet().stream()
                .filter(user -> hash.equals(user.getValue().get(TOKEN)))
                .map(user -> caller(user.getKey(), user.getValue()))
                .findFirst();
    }

    Optional<Caller> byPassword(String name, String password) {
        Map<String, String> record = records.getOrDefault(name, Map.of());
        // An unknown name takes as long as a wrong password.
        String slowHash = record.getOrDefault(PASSWORD, Secrets.NO_PASSWORD);
        String quickHash = Digests.of(slowHash + password);
        if (!quickHash.equals(quickHashes.get(name))) {
            awaitTurn();
            try {
                if (!quickHash.equals(quickHashes.get(name)) && !Secrets.matches(password, slowHash)) {
                    return Optional.empty();
                }
                quickHashes.put(name, quickHash);
            } finally {
                hashing.unlock();
            }
        }
        return Optional.of(caller(name, record));
    }

    private void awaitTurn() {
        try {
            if (hashing.getQueueLength() < MOST_WAITING
                    && hashing.tryLock(LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
        throw new TarnException(ErrorCode.BUSY, "Too many passwords are being checked. Try again.");
    }

    private void save(String name, Map<String, String> record) {
        settings.put(KIND, name, record);
        records = settings.all(KIND);
    }

    private Map<String, String> require(String name) {
        Map<String, String> record = records.get(name);
        if (record == null) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "There is no user '" + name + "'." + Suggestions.hint(name, records.keySet())
                            + " To list them, run: get users");
        }
        return record;
    }

    private static Caller caller(String name, Map<String, String> record) {
        return new Caller(name, Right.valueOf(record.getOrDefault("right", Right.READER.name())));
    }
}
