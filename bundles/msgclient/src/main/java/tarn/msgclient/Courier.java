package tarn.msgclient;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.command.Caller;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.Delivery;
import tarn.api.load.Inbox;
import tarn.api.load.Intake;
import tarn.api.load.Mapping;
import tarn.api.load.Mappings;
import tarn.api.load.Outcome;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.kit.Names;
import tarn.kit.Words;

/** Hands a topic's messages to the intake, and counts what became of them. */
final class Courier {
    private static final Logger LOG = LoggerFactory.getLogger(Courier.class);
    private static final Pattern BARE_VALUE =
            Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?|true|false|\".*\"");
    private static final int LONGEST_BARE_VALUE = 1_024;

    /** Marks in a delivery's progress, beside the names of tables, which never begin so. */
    private static final String SINGLY = "#singly ";

    private static final String DONE = "#done ";

    private final Intake intake;
    private final Mappings policies;
    private final Home home;
    private final Tally tally;

    Courier(Intake intake, Mappings policies, Home home, Tally tally) {
        this.intake = intake;
        this.policies = policies;
        this.home = home;
        this.tally = tally;
    }

    Outcome post(Clients.Route route, InputStream body, Caller sender) throws IOException {
        Topic topic = route.topic();
        if (sender.confined()
                && !Topic.fixedDatabase(topic.mapping(policies))
                        .map(sender::sees)
                        .orElse(true)) {
            // A request without a topic comes to the first one, whose name the sender may not know.
            throw sender.outsideDatabases("post to that topic");
        }
        Delivery delivery = delivery(topic, topic.name()).sentBy(sender);
        try {
            Outcome outcome = topic.persist()
                    ? postAndKeep(topic, delivery, body)
                    : intake.map(delivery, topic.mapping(policies), body);
            count(
                    route,
                    topic.name(),
                    outcome.errors().isEmpty() ? "" : outcome.errors().get(0));
            return outcome;
        } catch (TarnException failure) {
            count(route, topic.name(), failure.getMessage());
            throw failure;
        }
    }

    /** See {@link Inbox#deliver}. */
    void deliver(Clients.Route route, List<Inbox.Message> messages, Set<String> progress) throws IOException {
        Topic topic = route.topic();
        Map<String, List<Inbox.Message>> groups = new LinkedHashMap<>();
        for (Inbox.Message message : messages) {
            groups.computeIfAbsent(topic.dynamic() ? tableOf(message.topic()) : "", table -> new ArrayList<>())
                    .add(message);
        }
        try {
            if (topic.persist() && !progress.contains(DONE)) {
                List<InputStream> payloads = new ArrayList<>();
                messages.forEach(message -> payloads.add(new ByteArrayInputStream(message.payload())));
                keep(topic, payloads);
                progress.add(DONE);
            }
            for (Map.Entry<String, List<Inbox.Message>> group : groups.entrySet()) {
                deliverGroup(route, "=" + group.getKey(), group.getValue(), progress);
            }
        } catch (TarnException failure) {
            tally.note(route, "Messages are waiting. " + failure.getMessage());
            throw failure;
        }
    }

    /** Stores messages together. If they cannot be, each is tried alone, so that only the culprit is set aside. */
    private void deliverGroup(Clients.Route route, String group, List<Inbox.Message> messages, Set<String> progress)
            throws IOException {
        if (progress.contains(DONE + group)) {
            return;
        }
        if (progress.contains(SINGLY + group)
                || store(route, messages, progress).isPresent()) {
            progress.add(SINGLY + group);
            for (int index = 0; index < messages.size(); index++) {
                if (!progress.contains(DONE + index + group)) {
                    deliverAlone(route, messages.get(index), new HashSet<>(progress));
                    progress.add(DONE + index + group);
                }
            }
        }
        progress.add(DONE + group);
    }

    private void deliverAlone(Clients.Route route, Inbox.Message message, Set<String> stored) throws IOException {
        Optional<String> refusal = store(route, List.of(message), stored);
        if (refusal.isPresent()) {
            intake.setAside(route.topic().name(), message.payload(), refusal.get());
            count(route, message.topic(), refusal.get());
        }
    }

    /** Returns why the messages were refused. A failure that is not theirs is thrown. */
    private Optional<String> store(Clients.Route route, List<Inbox.Message> messages, Set<String> stored)
            throws IOException {
        Topic topic = route.topic();
        Mapping mapping = topic.mapping(policies);
        List<byte[]> payloads = messages.stream()
                .map(message -> topic.dynamic() ? asObject(message.payload()) : message.payload())
                .toList();
        List<String> reasons;
        try {
            reasons = intake.mapAll(delivery(topic, messages.get(0).topic()), mapping, payloads, stored);
        } catch (TarnException failure) {
            // A database that the messages name must not hold up those for other databases.
            boolean allWait = failure.code() == ErrorCode.DATABASE_NOT_CONNECTED && Words.quoted(mapping.dbms());
            if (failure.code().passing()
                    || allWait
                    || failure.code() == ErrorCode.NOT_AVAILABLE
                    || Thread.currentThread().isInterrupted()) {
                throw failure;
            }
            return Optional.of(failure.getMessage());
        }
        for (int index = 0; index < reasons.size(); index++) {
            count(route, messages.get(index).topic(), reasons.get(index));
        }
        return Optional.empty();
    }

    private void count(Clients.Route route, String publishedOn, String reason) {
        if (reason.isEmpty()) {
            tally.succeeded(route.client());
        } else {
            tally.failed(route, reason);
        }
        if (route.client().log()) {
            LOG.info(
                    "A message on '{}' reached {}: {}",
                    publishedOn,
                    route.client(),
                    reason.isEmpty() ? "stored" : reason);
        }
    }

    /** The body may be large and is needed twice, so it goes through a file. */
    private Outcome postAndKeep(Topic topic, Delivery delivery, InputStream body) throws IOException {
        Path copy = Files.createTempFile(home.directory(WorkDirectory.TEMPORARY), "message-", ".tmp");
        try {
            Files.copy(body, copy, StandardCopyOption.REPLACE_EXISTING);
            try (InputStream kept = Files.newInputStream(copy);
                    InputStream mapped = Files.newInputStream(copy)) {
                keep(topic, List.of(kept));
                return intake.map(delivery, topic.mapping(policies), mapped);
            }
        } finally {
            Files.deleteIfExists(copy);
        }
    }

    private synchronized void keep(Topic topic, List<InputStream> messages) {
        String name = Names.normalise(topic.name());
        Path file = home.directory(WorkDirectory.PREP)
                .resolve(
                        name.substring(0, Math.min(name.length(), 60)) + "." + LocalDate.now(ZoneOffset.UTC) + ".json");
        try (OutputStream out = new BufferedOutputStream(new FileOutputStream(file.toFile(), true))) {
            for (InputStream message : messages) {
                message.transferTo(out);
                out.write('\n');
            }
        } catch (IOException failure) {
            throw TarnException.of("write " + file, failure);
        }
    }

    private static Delivery delivery(Topic topic, String publishedOn) {
        return new Delivery(
                "",
                topic.dynamic() ? tableOf(publishedOn) : "",
                true,
                Delivery.NONE,
                topic.policy().isEmpty() ? Delivery.NONE : topic.policy(),
                ZoneId.systemDefault(),
                null);
    }

    private static String tableOf(String publishedOn) {
        return Names.normalise(publishedOn);
    }

    /** Devices that have a topic for each measure publish bare values. */
    private static byte[] asObject(byte[] payload) {
        String text = payload.length > LONGEST_BARE_VALUE ? "" : new String(payload, UTF_8).strip();
        return BARE_VALUE.matcher(text).matches() ? ("{\"value\":" + text + "}").getBytes(UTF_8) : payload;
    }
}
