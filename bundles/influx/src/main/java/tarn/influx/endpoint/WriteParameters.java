package tarn.influx.endpoint;

import static tarn.api.decode.InputOptions.ACCEPT_PARTIAL;
import static tarn.influx.decode.LineProtocolDecoder.PRECISION;

import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tarn.api.decode.InputOptions;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Exchange;
import tarn.api.load.IngestRequest;
import tarn.api.load.RetryIdentity;
import tarn.influx.decode.LineProtocolDecoder;
import tarn.influx.decode.TimePrecision;
import tarn.kit.command.SpellingSuggester;
import tarn.kit.load.ContentType;
import tarn.kit.load.IngestHeaders;
import tarn.kit.schema.IdentifierRules;

/** What the URL and the headers of a write ask for. */
record WriteParameters(IngestRequest request, WriteConsistency consistency) {
    /** What InfluxDB calls the retention policy that a database is made with. */
    static final String DEFAULT_POLICY = "autogen";

    private static final String POLICY = "rp";
    private static final String CONSISTENCY = "consistency";
    private static final String NO_SYNC = "no_sync";

    /** A node is one organisation, whatever a client calls it. The listener has read {@code u} and {@code p}. */
    private static final List<String> KNOWN = List.of(
            PRECISION, POLICY, CONSISTENCY, ACCEPT_PARTIAL, NO_SYNC, InputOptions.ENCODING, "org", "orgid", "u", "p");

    static WriteParameters of(Exchange exchange) {
        InfluxApi api = InfluxApi.at(exchange.path());
        String[] databaseAndPolicy = exchange.parameter(api.databaseParameter)
                .orElseThrow(() -> badParameter("The URL names no database. Add ?" + api.databaseParameter + "=NAME."))
                .split("/", 2);
        refuseUnknown(exchange, api);
        if (databaseAndPolicy.length == 2) {
            requireDefaultPolicy(databaseAndPolicy[1]);
        }
        exchange.parameter(POLICY).ifPresent(WriteParameters::requireDefaultPolicy);
        // It permits a reply before the rows are durable, and a node never makes use of that.
        exchange.parameter(NO_SYNC).ifPresent(value -> LineProtocolDecoder.checkFlag(NO_SYNC, value));
        IngestRequest request = new IngestRequest(
                exchange.caller().checkDatabase(IdentifierRules.database(databaseAndPolicy[0])),
                "",
                false,
                IngestRequest.NONE,
                IngestRequest.NONE,
                ZoneId.systemDefault(),
                null,
                exchange.caller(),
                inputOptions(exchange, api),
                exchange.header(IngestRequest.IDEMPOTENCY_KEY).orElse(""),
                RetryIdentity.NONE);
        return new WriteParameters(
                request,
                exchange.parameter(CONSISTENCY).map(WriteConsistency::named).orElse(WriteConsistency.ONE));
    }

    /** Rows for two retention policies would otherwise share a table, and be kept for longer than was asked. */
    static void requireDefaultPolicy(String policy) {
        if (!List.of("", DEFAULT_POLICY, "default").contains(policy)) {
            throw badParameter(
                    "retention policy not found: " + policy + ". A database has only '" + DEFAULT_POLICY
                            + "'. Leave the policy out, and use a database of its own for rows that are kept for another time.");
        }
    }

    private static InputOptions inputOptions(Exchange exchange, InfluxApi api) {
        Map<String, String> options = new HashMap<>();
        TimePrecision precision =
                exchange.parameter(PRECISION).map(TimePrecision::named).orElse(api.defaultPrecision);
        options.put(PRECISION, precision.shortName());
        exchange.parameter(ACCEPT_PARTIAL)
                .ifPresent(value -> options.put(ACCEPT_PARTIAL, LineProtocolDecoder.checkFlag(ACCEPT_PARTIAL, value)));
        new IngestHeaders(exchange)
                .find(InputOptions.ENCODING)
                .or(() -> ContentType.parse(exchange.header("Content-Type").orElse(""))
                        .charset())
                .ifPresent(encoding -> options.put(InputOptions.ENCODING, encoding));
        return new InputOptions(LineProtocolDecoder.NAME, options);
    }

    private static void refuseUnknown(Exchange exchange, InfluxApi api) {
        for (String name : exchange.parameters().keySet()) {
            if (!name.equals(api.databaseParameter) && !KNOWN.contains(name)) {
                throw badParameter(api.path + " has no parameter '" + name + "'." + SpellingSuggester.hint(name, KNOWN)
                        + " It takes " + api.databaseParameter + ", " + String.join(", ", KNOWN) + ".");
            }
        }
    }

    private static TarnException badParameter(String message) {
        return new TarnException(ErrorCode.BAD_OPTION, message);
    }
}
