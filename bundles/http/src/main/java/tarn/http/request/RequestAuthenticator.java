package tarn.http.request;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import tarn.api.access.UserAccounts;
import tarn.api.command.Caller;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.PeerCall;
import tarn.http.auth.AuthSecrets;
import tarn.http.auth.LocalPeerProof;
import tarn.http.port.ListenerConfig;
import tarn.http.port.TlsMode;
import tarn.http.request.ClientCredentials.Scheme;

/** Identifies the caller of a request on either port, and refuses those who are not allowed in. */
public final class RequestAuthenticator {
    private static final Caller ANONYMOUS = new Caller(Caller.ANONYMOUS, Right.WRITER);
    private static final Caller TOKEN_HOLDER = new Caller("(admin token)", Right.ADMIN);
    private static final Pattern LOOPBACK_HOST =
            Pattern.compile("(?i)(127(\\.\\d{1,3}){3}|localhost\\.?|\\[::1]|0\\.0\\.0\\.0)(:\\d*)?");
    private static final String NETWORK_KEY_ADVICE =
            "Write a key with 'tarn network-key FILE', and run every node with --network-key FILE.";

    private final UserAccounts users;
    private final String adminToken;
    private final LocalPeerProof proof;
    private final boolean hasNetworkKey;

    /** @param hasNetworkKey whether the peer port admits only holders of the network key */
    public RequestAuthenticator(UserAccounts users, String adminToken, LocalPeerProof proof, boolean hasNetworkKey) {
        this.users = users;
        this.adminToken = adminToken;
        this.proof = proof;
        this.hasNetworkKey = hasNetworkKey;
    }

    Caller authenticate(JettyExchange exchange) {
        refuseCrossSite(exchange);
        String address = exchange.remoteAddress().getHostAddress();
        return exchange.listener().peer()
                ? authenticatePeer(exchange, address)
                : authenticateClient(exchange).from(new Caller.Origin(address, "", false));
    }

    private Caller authenticateClient(JettyExchange exchange) {
        boolean noUsers = !users.hasUsers();
        if (exchange.listener().ssl() == TlsMode.AUTO
                && !exchange.isSecure()
                && !exchange.remoteAddress().isLoopbackAddress()) {
            throw forbidden(
                    "Plain HTTP is served only to this node's own machine. Call https://%s, or have an admin allow plain HTTP with: run rest server where ssl = false"
                                    .formatted(exchange.listener().external())
                            + (noUsers ? ". The node also needs a user. On the node, run: id add user" : ""));
        }
        if (noUsers && !exchange.remoteAddress().isLoopbackAddress()) {
            throw forbidden(
                    "This node serves only loopback callers until it has a user. On the node, run: id add user");
        }
        ClientCredentials credentials = ClientCredentials.of(exchange);
        if (credentials.secret() != null) {
            Optional<Caller> tokenHolder = authenticateByToken(credentials.secret());
            if (tokenHolder.isPresent()) {
                return tokenHolder.get();
            }
        }
        // InfluxDB's clients insist on a token, so they are given a made-up one where none is needed.
        if (noUsers
                && !(credentials.scheme() == Scheme.BEARER && exchange.path().equals("/"))) {
            refuseForeignHost(exchange);
            return ANONYMOUS;
        }
        return credentials
                .authenticateByPassword(users)
                .orElseThrow(() -> unauthenticated(
                        switch (credentials.scheme()) {
                            case NONE -> "This node has users, so every caller must authenticate.";
                            case PASSWORD -> "The user name or the password is wrong.";
                            case BEARER, TOKEN -> "The token is not this node's.";
                        }));
    }

    private Optional<Caller> authenticateByToken(String token) {
        return AuthSecrets.constantTimeEquals(token, adminToken)
                ? Optional.of(TOKEN_HOLDER)
                : users.authenticateByToken(token);
    }

    private Caller authenticatePeer(JettyExchange exchange, String address) {
        String name = exchange.header(PeerCall.CALLER).orElse(ANONYMOUS.name());
        String claimed = exchange.header(PeerCall.RIGHT).orElse("");
        Right right = Arrays.stream(Right.values())
                .filter(known -> known.name().equals(claimed))
                .findFirst()
                .orElse(Right.READER);
        if (!hasNetworkKey) {
            checkKeylessPeer(exchange, name);
        }
        String node = exchange.header(PeerCall.SIGNED_IN_AT).orElse(address);
        boolean ownUser = node.equals(exchange.listener().external().toString())
                && users.find(name).isPresent();
        // On a node without users, the anonymous caller may manage the network.
        boolean managesNetwork =
                right == Right.ADMIN || ownUser || (name.equals(Caller.ANONYMOUS) && !users.hasUsers());
        Caller caller = new Caller(
                name,
                right,
                Caller.parseDatabaseList(exchange.header(PeerCall.DATABASES).orElse("")),
                new Caller.Origin(address, ownUser && right != Right.ADMIN ? "" : node, !managesNetwork));
        return hasNetworkKey ? caller : caller.limitedTo(Right.WRITER);
    }

    private void checkKeylessPeer(JettyExchange exchange, String name) {
        if (!exchange.remoteAddress().isLoopbackAddress()) {
            throw forbidden("Peers off loopback need a network key. " + NETWORK_KEY_ADVICE);
        }
        refuseForeignHost(exchange);
        if (users.hasUsers()) {
            if (!proof.isValid(
                    exchange.header(PeerCall.PROOF).orElse(""),
                    exchange.listener().internal().port())) {
                throw forbidden("This node has users, so its peer port serves only nodes that its own system account"
                        + " runs. Clients call the REST port. For other nodes: " + NETWORK_KEY_ADVICE);
            }
            if (name.equals(ANONYMOUS.name())) {
                throw forbidden("This node has users, and the caller did not authenticate. Run 'id add user' on the"
                        + " node that was called too, and authenticate there.");
            }
        }
    }

    private static void refuseCrossSite(JettyExchange exchange) {
        String origin = exchange.rawHeader("origin");
        String host = exchange.rawHeader("host");
        // Either scheme, since a proxy in front may be the one that speaks TLS.
        if (origin != null
                && !origin.equalsIgnoreCase("http://" + host)
                && !origin.equalsIgnoreCase("https://" + host)) {
            throw forbidden("Requests from the Origin " + origin + " are refused. Use the node's own console, or"
                    + " call from a server.");
        }
        String site = exchange.rawHeader("sec-fetch-site");
        if (site != null && site.endsWith("-site")) {
            boolean linkToPage = "navigate".equals(exchange.rawHeader("sec-fetch-mode"))
                    && exchange.method().equals("GET")
                    && !CommandRequestReader.hasCommand(exchange);
            if (!linkToPage) {
                throw forbidden("Requests that another site's page makes are refused. Type the address in yourself.");
            }
        }
    }

    /** Prevents DNS rebinding: a name pointed at 127.0.0.1 would give another site's page this node's origin. */
    private static void refuseForeignHost(JettyExchange exchange) {
        String host = exchange.rawHeader("host");
        ListenerConfig listener = exchange.listener();
        if (host != null
                && !host.equalsIgnoreCase(listener.internal().toString())
                && !LOOPBACK_HOST.matcher(host).matches()
                && !host.equalsIgnoreCase(listener.external().toString())) {
            throw forbidden(
                    "The Host " + host + " is not this node. Call it as 127.0.0.1 or localhost, or authenticate.");
        }
    }

    private static TarnException unauthenticated(String cause) {
        return new TarnException(
                ErrorCode.UNAUTHENTICATED,
                cause + " Send a user's name and password (Basic), or a token such as the one in"
                        + " !anylog_dir/admin.token (Bearer).");
    }

    private static TarnException forbidden(String message) {
        return new TarnException(ErrorCode.FORBIDDEN, message);
    }
}
