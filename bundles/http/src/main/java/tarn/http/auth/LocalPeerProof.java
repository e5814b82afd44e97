package tarn.http.auth;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.UserPrincipal;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.error.TarnException;
import tarn.kit.io.ContentHash;

/**
 * Authenticates peers on one machine when there is no network key. Each node has a token file that only its system
 * account can read. A proof holds that file's path, and a hash of its secret with the port being called, so it is not
 * valid at any other port.
 */
public final class LocalPeerProof {
    public static final String FILE_NAME = "peer.token";

    /** No command can create a file with this mode, so no caller can forge a token file. */
    private static final Set<PosixFilePermission> MODE = Set.of(PosixFilePermission.OWNER_READ);

    private static final int MAX_CACHED = 1_000;

    private final Path file;
    private final String secret;
    private final Set<String> accepted = ConcurrentHashMap.newKeySet();

    public LocalPeerProof(Path home) {
        file = home.resolve(FILE_NAME);
        secret = AuthSecrets.loadOrCreateToken(file);
        try {
            Files.setPosixFilePermissions(file, MODE);
        } catch (IOException failure) {
            throw TarnException.of("protect " + file, failure);
        }
    }

    public String forPort(int port) {
        return hash(secret, port) + " " + file;
    }

    public boolean isValid(String proof, int port) {
        String key = port + " " + proof;
        if (accepted.contains(key)) {
            return true;
        }
        String[] parts = proof.split(" ", 2);
        try {
            Path named = Path.of(parts[parts.length - 1]).toRealPath();
            if (!isTrustedTokenFile(named)
                    || !AuthSecrets.constantTimeEquals(
                            parts[0], hash(Files.readString(named).strip(), port))) {
                return false;
            }
        } catch (IOException | InvalidPathException unreadable) {
            return false;
        }
        if (accepted.size() < MAX_CACHED) {
            accepted.add(key);
        }
        return true;
    }

    private boolean isTrustedTokenFile(Path named) throws IOException {
        UserPrincipal account = Files.getOwner(file);
        // Whoever owns a directory on the way could swap the file between the check and the read.
        for (Path ancestor = named.getParent(); ancestor != null; ancestor = ancestor.getParent()) {
            UserPrincipal owner = Files.getOwner(ancestor, LinkOption.NOFOLLOW_LINKS);
            if (!owner.equals(account) && !owner.equals(Files.getOwner(named.getRoot()))) {
                return false;
            }
        }
        PosixFileAttributes attributes =
                Files.readAttributes(named, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        return named.endsWith(FILE_NAME)
                && attributes.isRegularFile()
                && attributes.owner().equals(account)
                && attributes.permissions().equals(MODE);
    }

    private static String hash(String secret, int port) {
        return ContentHash.of(port + " " + secret);
    }
}
