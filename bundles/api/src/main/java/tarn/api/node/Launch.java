package tarn.api.node;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.Address;

/** The properties that this node was started with: flags, environment and the role's defaults. A service. */
public final class Launch {
    private final Function<String, @Nullable String> properties;

    public Launch(Function<String, @Nullable String> properties) {
        this.properties = properties;
    }

    /** The property {@code tarn.<key>}, unless it is missing or blank. */
    public Optional<String> find(String key) {
        return Optional.ofNullable(properties.apply("tarn." + key))
                .map(String::strip)
                .filter(text -> !text.isEmpty());
    }

    public long number(String key, long fallback) {
        String text = find(key).orElse(Long.toString(fallback));
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException notANumber) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION, "tarn." + key + " must be a whole number, not '" + text + "'.", notANumber);
        }
    }

    public boolean flag(String key) {
        return find(key).map(Boolean::parseBoolean).orElse(false);
    }

    /** One of standalone, master, operator, query and publisher. */
    public String role() {
        return find("role").orElse("standalone");
    }

    public String name() {
        return find("name").orElse(role());
    }

    /** The directory that holds all that the node writes. */
    public Path home() {
        return Path.of(find("home").orElse("home")).toAbsolutePath().normalize();
    }

    public String bind() {
        return find("bind").orElse("127.0.0.1");
    }

    public int peerPort() {
        return (int) number("port", 32_148);
    }

    public int restPort() {
        return (int) number("rest.port", peerPort() + 1);
    }

    /** The masters' peer addresses. */
    public List<Address> masters() {
        return find("master").map(Address::parseList).orElse(List.of());
    }

    /** How many requests each port serves at once. */
    public int requestLimit() {
        return (int) number("limit.requests", 256);
    }

    public Limits limits() {
        return new Limits(
                number("limit.body", 256L << 20),
                (int) number("limit.value", 16 << 20),
                (int) number("limit.nesting", 64),
                (int) number("limit.columns", 1_500),
                (int) number("limit.tables", 10_000),
                (int) number("limit.command", 64 << 10));
    }
}
