package tarn.query.engine;

import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tarn.api.command.Request;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Variables;
import tarn.api.query.Expr;
import tarn.kit.Options;
import tarn.kit.Words;
import tarn.query.engine.cast.CastValues;
import tarn.query.engine.fanout.Extensions;
import tarn.query.engine.fanout.Routing;
import tarn.query.engine.fanout.TableName;

/**
 * The options of {@code sql} that decide what the result is.
 *
 * @param zone {@link ZoneOffset#UTC} only if times are to be printed in the ISO form
 */
record QueryOptions(
        String dbms,
        ZoneId zone,
        Optional<Duration> maxTime,
        List<TableName> included,
        Map<String, Expr.Ref> extensions,
        Routing routing) {
    static final List<String> KEYS =
            List.of("timezone", "max_time", "include", "extend", "nodes", "committed", "subset", "timeout");

    /** The headers {@code subset} and {@code timeout} count where the option of that name is not given. */
    static QueryOptions of(
            String dbms,
            Options options,
            String destination,
            Request request,
            Duration usualTimeout,
            Variables variables) {
        Options headers = Options.saved(headers(request), variables);
        Routing routing = new Routing(
                destination.strip(),
                options.choice("nodes", "main", "all").equals("all"),
                options.flag("committed", false),
                options.flag("subset", headers.flag("subset", false)),
                positive(options, "timeout")
                        .or(() -> positive(headers, "timeout"))
                        .orElse(usualTimeout),
                request.caller());
        return new QueryOptions(
                dbms,
                CastValues.zone(options.find("timezone").orElse("local")),
                positive(options, "max_time"),
                entries(options, "include").stream()
                        .map(name -> TableName.parse(Words.value(name, variables), dbms))
                        .toList(),
                Extensions.parse(entries(options, "extend")),
                routing);
    }

    /** The headers that stand for options. */
    static Map<String, String> headers(Request request) {
        Map<String, String> given = new HashMap<>();
        for (String key : List.of("subset", "timeout")) {
            request.header(key).ifPresent(value -> given.put(key, value));
        }
        return given;
    }

    private static Optional<Duration> positive(Options options, String key) {
        Optional<Duration> time = options.duration(key);
        if (time.isPresent() && time.get().isZero()) {
            throw new TarnException(ErrorCode.BAD_OPTION, key + " must be more than 0 seconds.");
        }
        return time;
    }

    /** The entries of a list such as {@code (a, b)}, or of a lone value. */
    private static List<String> entries(Options options, String key) {
        List<String> entries = new ArrayList<>();
        for (Options.Option option : options.list()) {
            if (option.key().equals(key)) {
                String list = (option.isGroup() ? option.typedValue() : options.value(option)).strip();
                boolean grouped = list.startsWith("(") && list.endsWith(")");
                for (String entry : (grouped ? list.substring(1, list.length() - 1) : list).split(",", -1)) {
                    entries.add(entry.strip());
                }
            }
        }
        return entries.stream().filter(entry -> !entry.isEmpty()).toList();
    }
}
