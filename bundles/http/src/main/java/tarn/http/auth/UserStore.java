package tarn.http.auth;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.access.AccountListener;
import tarn.api.access.UserAccounts;
import tarn.api.command.Caller;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Settings;
import tarn.api.wiring.Switchboard;
import tarn.kit.command.SpellingSuggester;
import tarn.kit.io.ContentHash;

/** The node's users. A password is checked against its slow hash once, and then against a fast hash kept in memory. */
@Component(
        immediate = true,
        service = {UserAccounts.class, UserStore.class})
public final class UserStore implements UserAccounts {
    private static final String KIND = "user";
    private static final String PASSWORD = "password";
    private static final String TOKEN = "token";
    private static final String DATABASES = "dbms";

    /** Prefixes a confined user's right, so that an older node refuses the user instead of ignoring the limit. */
    private static final String CONFINED = "CONFINED_";

    /** Password guessing must not take every core or every request slot. */
    private static final int MAX_WAITERS = 64;

    private static final Duration MAX_WAIT = Duration.ofSeconds(10);

    private final Settings settings;
    private final Switchboard switchboard;
    private final ReentrantLock hashingLock = new ReentrantLock(true);
    private final Map<String, String> quickHashes = new ConcurrentHashMap<>();
    private volatile Map<String, Map<String, String>> records;

    @Activate
    public UserStore(@Reference Settings settings, @Reference Switchboard switchboard) {
        this.switchboard = switchboard;
        this.settings = settings;
        this.records = settings.all(KIND);
    }

    @Override
    public boolean hasUsers() {
        return !records.isEmpty();
    }

    @Override
    public Optional<Caller> find(String name) {
        return Optional.ofNullable(records.get(name)).map(record -> toCaller(name, record));
    }

    List<Caller> all() {
        return records.entrySet().stream()
                .map(user -> toCaller(user.getKey(), user.getValue()))
                .toList();
    }

    /** Adds a user, or changes one's right and password, which revokes their token. */
    synchronized void add(Caller user, String password) {
        Map<String, String> old = records.get(user.name());
        if (old != null
                && toCaller(user.name(), old).equals(user)
                && AuthSecrets.matchesPassword(password, old.getOrDefault(PASSWORD, ""))) {
            return;
        }
        String right = user.right().name();
        String hash = AuthSecrets.hashPassword(password);
        save(
                user.name(),
                user.confined()
                        ? Map.of("right", CONFINED + right, DATABASES, user.databaseList(), PASSWORD, hash)
                        : Map.of("right", right, PASSWORD, hash));
        notifyListeners();
    }

    synchronized void remove(String name) {
        requireUser(name);
        settings.remove(KIND, name);
        records = settings.all(KIND);
        quickHashes.remove(name);
        notifyListeners();
    }

    private void notifyListeners() {
        switchboard.all(AccountListener.class).forEach(AccountListener::accountsChanged);
    }

    /** Returns a new token, which replaces the user's last. Only its hash is stored. */
    synchronized String issueToken(String name) {
        String token = AuthSecrets.newToken();
        Map<String, String> record = new LinkedHashMap<>(requireUser(name));
        record.put(TOKEN, ContentHash.of(token));
        save(name, record);
        return token;
    }

    @Override
    public Optional<Caller> authenticateByToken(String token) {
        String hash = ContentHash.of(token);
        return records.entrySet().stream()
                .filter(user -> hash.equals(user.getValue().get(TOKEN)))
                .map(user -> toCaller(user.getKey(), user.getValue()))
                .findFirst();
    }

    @Override
    public Optional<Caller> authenticateByPassword(String name, String password) {
        Map<String, String> record = records.getOrDefault(name, Map.of());
        // An unknown name takes as long as a wrong password.
        String slowHash = record.getOrDefault(PASSWORD, AuthSecrets.NO_PASSWORD);
        String quickHash = ContentHash.of(slowHash + password);
        if (!quickHash.equals(quickHashes.get(name))) {
            lockHashing();
            try {
                if (!quickHash.equals(quickHashes.get(name)) && !AuthSecrets.matchesPassword(password, slowHash)) {
                    return Optional.empty();
                }
                quickHashes.put(name, quickHash);
            } finally {
                hashingLock.unlock();
            }
        }
        return Optional.of(toCaller(name, record));
    }

    private void lockHashing() {
        try {
            if (hashingLock.getQueueLength() < MAX_WAITERS
                    && hashingLock.tryLock(MAX_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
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

    private Map<String, String> requireUser(String name) {
        Map<String, String> record = records.get(name);
        if (record == null) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "There is no user '" + name + "'." + SpellingSuggester.hint(name, records.keySet())
                            + " To list them, run: get users");
        }
        return record;
    }

    private static Caller toCaller(String name, Map<String, String> record) {
        Right right =
                Right.valueOf(record.getOrDefault("right", Right.READER.name()).replace(CONFINED, ""));
        return new Caller(
                name, right, Caller.parseDatabaseList(record.getOrDefault(DATABASES, "")), Caller.Origin.HERE);
    }
}
