package tarn.launcher;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import tarn.launcher.config.LaunchException;
import tarn.launcher.config.Subcommand;

/** Writes the key pair with which the nodes of one network authenticate each other. */
final class NetworkKeyCommand implements Subcommand {
    private static final int PEM_COLUMNS = 64;

    @Override
    public String name() {
        return "network-key";
    }

    @Override
    public String usage() {
        return """
                tarn network-key FILE
                    Writes a new key. Copy it to each node of the network, and run them with --network-key FILE.
                """;
    }

    @Override
    public int run(List<String> arguments) throws IOException {
        if (arguments.size() != 1 || arguments.get(0).startsWith("-")) {
            throw LaunchException.misuse("Name the one file to write, as in: tarn network-key network.key");
        }
        Path file = Path.of(arguments.get(0)).toAbsolutePath();
        KeyPair pair = newPair();
        String text = "Tarn network key, format 1\n"
                + pem("PRIVATE KEY", pair.getPrivate().getEncoded())
                + pem("PUBLIC KEY", pair.getPublic().getEncoded());
        try {
            Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        } catch (FileAlreadyExistsException taken) {
            throw LaunchException.failure(file + " exists, and a network may depend on it. Name a new file.");
        } catch (NoSuchFileException nowhere) {
            throw LaunchException.failure("The directory " + file.getParent() + " does not exist. Create it first.");
        }
        Files.writeString(file, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        System.out.println("Wrote " + file + ". Keep it secret, and run each node with --network-key.");
        return 0;
    }

    private static KeyPair newPair() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException missing) {
            throw LaunchException.failure("This Java has no elliptic-curve keys (" + missing + "). Use a full JDK.");
        }
    }

    private static String pem(String label, byte[] content) {
        String lines = Base64.getMimeEncoder(PEM_COLUMNS, new byte[] {'\n'}).encodeToString(content);
        return "-----BEGIN " + label + "-----\n" + lines + "\n-----END " + label + "-----\n";
    }
}
