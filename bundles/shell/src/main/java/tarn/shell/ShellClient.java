package tarn.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import tarn.api.command.Cancellation;
import tarn.api.error.TarnException;
import tarn.kit.command.CommandText;

/**
 * The client behind {@code tarn shell}, {@code tarn exec} and {@code tarn demo}. The launcher's {@code NodeClient}
 * loads it outside the framework and calls it by reflection, so its public names must match the strings there.
 */
public final class ShellClient {
    private static final int REFUSED = 1;
    private static final int UNREACHABLE = 3;
    private static final int TRY_AGAIN = 4;

    private final ShellSession session;
    private final Path historyFile;

    /** The token and the path of the trusted certificate may each be empty. */
    public ShellClient(URI url, String token, String certificate, Path keys)
            throws IOException, GeneralSecurityException {
        HttpClient.Builder client = HttpClient.newBuilder();
        if (!certificate.isEmpty()) {
            client.sslContext(sslContextTrusting(Path.of(certificate)));
        }
        session = new RestShellSession(url, token, client);
        historyFile = keys.resolve(MaskedHistory.FILE_NAME);
    }

    /** Runs one of the node's commands, or Gogo's, and returns an exit status. */
    public int exec(String line, PrintStream out, PrintStream err) {
        try (NewlineTerminatingOutput output = new NewlineTerminatingOutput(out)) {
            session.route(line, output, new Cancellation());
            return 0;
        } catch (TarnException refusal) {
            err.println("Error: " + refusal.getMessage());
            return refusal.code().passing() ? TRY_AGAIN : REFUSED;
        } catch (IOException noAnswer) {
            err.println("Error: " + noAnswer.getMessage());
            return UNREACHABLE;
        }
    }

    /** Runs the commands on standard input, up to the first that fails, and returns an exit status. */
    public int execInput() throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        String pending = "";
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            pending += line + "\n";
            if (!CommandText.endsOpen(pending)) {
                for (CommandText command : CommandText.split(pending)) {
                    int status = exec(command.toString(), System.out, System.err);
                    if (status != 0) {
                        return status;
                    }
                }
                pending = "";
            }
        }
        return pending.isEmpty() ? 0 : exec(pending, System.out, System.err);
    }

    /** Shows the console until the user leaves. */
    public int runConsole() throws IOException {
        try (TerminalConsole console = new TerminalConsole(session, historyFile)) {
            console.runLoop();
            return 0;
        }
    }

    private static SSLContext sslContextTrusting(Path certificate) throws IOException, GeneralSecurityException {
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        try (InputStream in = Files.newInputStream(certificate)) {
            trusted.setCertificateEntry(
                    "node", CertificateFactory.getInstance("X.509").generateCertificate(in));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }
}
