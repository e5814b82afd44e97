package tarn.msgclient;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tarn.api.command.Reply;
import tarn.api.data.ColumnType;
import tarn.api.error.TarnException;
import tarn.api.load.Brokers;
import tarn.api.load.Mapping;
import tarn.api.load.Mappings;
import tarn.kit.Words;

/** What {@code get msg client} shows. */
record ClientReport(Tally tally, Brokers brokers, Mappings policies) {
    private static final List<String> COUNTS =
            List.of("Messages", "Success", "Errors", "Last Error Time", "Last Error");
    private static final List<String> TOPICS = List.of(
            "Topic",
            "QoS",
            "Status",
            "Policy",
            "DBMS",
            "Table",
            "Column Name",
            "Column Type",
            "Mapping Function",
            "Optional");

    Reply text(List<Client> clients) {
        List<Reply> parts = new ArrayList<>();
        for (Client client : clients) {
            parts.add(new Reply.Text("Subscription ID: " + client.id() + "\nBroker:          " + client.brokerName()));
            parts.add(new Reply.Table(COUNTS, List.of(counts(client))));
            parts.add(topics(client));
        }
        return parts.isEmpty() ? new Reply.Text("No message client subscriptions") : new Reply.Sections(parts);
    }

    Reply json(List<Client> clients) {
        List<Map<String, Object>> objects = new ArrayList<>();
        for (Client client : clients) {
            Map<String, Object> object = new LinkedHashMap<>();
            object.put("ID", client.id());
            object.put("Broker", client.brokerName());
            List<Object> counts = counts(client);
            for (int index = 0; index < COUNTS.size(); index++) {
                object.put(COUNTS.get(index), counts.get(index));
            }
            object.put("Topics", topics(client).asJson().value());
            objects.add(object);
        }
        return new Reply.Json(objects);
    }

    private List<Object> counts(Client client) {
        long successes = tally.successes(client);
        long failures = tally.failures(client);
        List<String> error = tally.lastError(client);
        return List.of(successes + failures, successes, failures, error.get(0), error.get(1));
    }

    private Reply.Table topics(Client client) {
        List<List<Object>> rows = new ArrayList<>();
        for (Topic topic : client.topics()) {
            String status = client.broker() == null
                    ? "listening"
                    : brokers.status(client.session(topic), Duration.ZERO).details();
            Mapping mapping = topic.inline();
            try {
                mapping = topic.mapping(policies);
            } catch (TarnException gone) {
                status = gone.getMessage();
            }
            for (List<Object> column : columns(mapping)) {
                List<Object> row = new ArrayList<>(List.of(
                        topic.name(),
                        topic.qos(),
                        status,
                        topic.policy(),
                        Words.unquote(mapping.dbms()),
                        Words.unquote(mapping.table())));
                row.addAll(column);
                rows.add(row);
            }
        }
        return new Reply.Table(TOPICS, rows);
    }

    private static List<List<Object>> columns(Mapping mapping) {
        List<List<Object>> columns = new ArrayList<>();
        for (Mapping.Rule rule : mapping.rules()) {
            ColumnType type = rule.type();
            String fixed =
                    rule.fallback() instanceof Mapping.Constant constant ? String.valueOf(constant.value()) : "now()";
            columns.add(List.of(
                    rule.column(),
                    type == null ? "*" : type.sqlName(),
                    rule.bring().isEmpty() ? fixed : rule.bring(),
                    !(rule.fallback() instanceof Mapping.Required)));
        }
        if (!mapping.copied().isEmpty() || columns.isEmpty()) {
            columns.add(List.of("*", "*", String.join(", ", mapping.copied()), true));
        }
        return columns;
    }
}
