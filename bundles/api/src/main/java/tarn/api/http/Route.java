package tarn.api.http;

import tarn.api.command.Right;

/**
 * A pattern of requests that an endpoint serves. The longest matching path wins, and then a route with a
 * condition. A request to {@code /} that matches no route is a command.
 *
 * @param peer whether it is on the peer listener rather than the REST one
 * @param path matched whole, or as a prefix if it ends in {@code *}
 * @param header a lower-case header name whose value must contain {@code headerPart}; empty for no condition
 * @param parameter one that the request must have; empty for no condition
 * @param confinable whether the endpoint keeps to the caller's databases, so that a confined caller is served
 */
public record Route(
        boolean peer,
        String method,
        String path,
        Right right,
        String header,
        String headerPart,
        String parameter,
        boolean confinable) {
    public static Route rest(String method, String path, Right right) {
        return new Route(false, method, path, right, "", "", "", false);
    }

    /** Peers always POST. */
    public static Route peer(String path, Right right) {
        return new Route(true, "POST", path, right, "", "", "", false);
    }

    public Route when(String name, String part) {
        return new Route(peer, method, path, right, name, part, parameter, confinable);
    }

    /**
     * Matches only requests that have a parameter, in the URL or in a URL-encoded form. That form's fields are then
     * among the {@link Exchange#parameters}.
     */
    public Route withParameter(String name) {
        return new Route(peer, method, path, right, header, headerPart, name, confinable);
    }

    /** Declares that the endpoint neither touches nor names a database that its caller does not see. */
    public Route confining() {
        return new Route(peer, method, path, right, header, headerPart, parameter, true);
    }
}
