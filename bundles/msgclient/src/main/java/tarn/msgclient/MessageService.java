package tarn.msgclient;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.Policy;
import tarn.api.ledger.PolicyCheck;
import tarn.api.load.Brokers;
import tarn.api.load.Inbox;
import tarn.api.load.Intake;
import tarn.api.load.Mapping;
import tarn.api.load.Mappings;
import tarn.api.load.Subscription;
import tarn.api.monitor.Meters;
import tarn.api.node.Activity;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.Variables;
import tarn.api.wiring.Switchboard;

/** The message clients and the mapping policies, as the rest of the node sees them. */
@Component(
        immediate = true,
        service = {Commands.class, Mappings.class, Inbox.class, PolicyCheck.class, Activity.class, Meters.class})
public final class MessageService implements Commands, Mappings, Inbox, PolicyCheck, Activity, Meters {
    private final Policies policies;
    private final Clients clients;
    private final Tally tally;
    private final Courier courier;
    private final List<Command> commands;

    @Activate
    public MessageService(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference Settings settings,
            @Reference Home home,
            @Reference Variables variables,
            @Reference ErrorLog errorLog,
            @Reference Ledger ledger,
            @Reference Intake intake,
            @Reference Brokers brokers) {
        policies = new Policies(ledger);
        clients = new Clients(settings, variables, brokers);
        tally = new Tally(switchboard, errorLog);
        courier = new Courier(intake, policies, home, tally);
        commands = new ClientCommands(clients, courier, new ClientReport(tally, brokers, policies), launch).list();
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    @Override
    public Mapping find(String policyId) {
        return policies.find(policyId);
    }

    @Override
    public void check(Policy policy) {
        if (policy.type().equals(PolicyReader.TYPE)) {
            PolicyReader.read(policy);
        }
    }

    @Override
    public List<Subscription> subscriptions() {
        return clients.subscriptions();
    }

    @Override
    public void deliver(String session, List<Message> messages, Set<String> progress) throws IOException {
        courier.deliver(clients.subscribed(session), messages, progress);
    }

    @Override
    public List<State> states() {
        List<String> brokers =
                clients.all().stream().map(Client::brokerName).distinct().toList();
        return brokers.isEmpty()
                ? List.of()
                : List.of(new State("MQTT", true, "Brokers: " + String.join(", ", brokers)));
    }

    @Override
    public List<Reading> readings() {
        List<Reading> readings = new ArrayList<>();
        for (Client client : clients.all()) {
            readings.add(reading(client, "stored", tally.successes(client)));
            readings.add(reading(client, "failed", tally.failures(client)));
        }
        return readings;
    }

    private static Reading reading(Client client, String result, long count) {
        return new Reading(
                "tarn_messages_total",
                "Messages that reached a message client.",
                Map.of("client", Integer.toString(client.id()), "broker", client.brokerName(), "result", result),
                count);
    }
}
