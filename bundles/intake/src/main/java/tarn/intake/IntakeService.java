package tarn.intake;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.load.Batch;
import tarn.api.load.Delivery;
import tarn.api.load.Forwarder;
import tarn.api.load.Intake;
import tarn.api.load.Loader;
import tarn.api.load.Mapping;
import tarn.api.load.Mappings;
import tarn.api.load.Outcome;
import tarn.api.monitor.Meters;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.wiring.Switchboard;
import tarn.intake.body.Budget;
import tarn.intake.json.Helpers;
import tarn.intake.refusal.ErrorDirectory;
import tarn.intake.refusal.RefusedRows;
import tarn.intake.watch.Watcher;
import tarn.kit.Crew;

/** The way in for rows, and the owner of the watched directories. */
@Component(
        immediate = true,
        service = {Intake.class, Commands.class, Meters.class})
public final class IntakeService implements Intake, Commands, Meters {
    private static final long MOST_MEMORY = 768L << 20;

    private final Helpers helpers;
    private final RefusedRows refused;
    private final ErrorDirectory errors;
    private final Reception reception;
    private final Watcher watcher;

    @Activate
    public IntakeService(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference Home home,
            @Reference Loader loader,
            @Reference Forwarder forwarder,
            @Reference Mappings mappings,
            @Reference ErrorLog errorLog) {
        Budget budget = new Budget(
                launch.number(
                        "intake.memory",
                        Math.min(MOST_MEMORY, Runtime.getRuntime().maxMemory() / 8 * 3)),
                Duration.ofMillis(launch.number("intake.wait.millis", 5_000)));
        helpers = new Helpers(Crew.SIZE, budget);
        Destination destination = new Destination(switchboard, loader, forwarder, budget, home);
        refused = new RefusedRows(switchboard);
        errors = new ErrorDirectory(home, refused);
        reception = new Reception(destination, mappings, errors, budget, helpers, home, launch.limits());
        watcher = new Watcher(launch, switchboard, home, reception, errors, errorLog);
        watcher.start();
    }

    @Deactivate
    public void deactivate() {
        watcher.close();
        helpers.close();
    }

    @Override
    public Outcome accept(Delivery delivery, InputStream json) throws IOException {
        return reception.receive(delivery, reception.policyOf(delivery), Schema.EMPTY, json, null);
    }

    @Override
    public Outcome map(Delivery delivery, Mapping mapping, InputStream json) throws IOException {
        return reception.receive(delivery, mapping, Schema.EMPTY, json, null);
    }

    @Override
    public List<String> mapAll(Delivery delivery, Mapping mapping, List<byte[]> messages, Set<String> stored)
            throws IOException {
        return reception.receiveAll(delivery, mapping, messages, stored);
    }

    @Override
    public void reread(Delivery delivery, Schema types, long arrival, InputStream json, Consumer<Batch> reader)
            throws IOException {
        reception.reread(delivery, types, arrival, json, reader);
    }

    @Override
    public void setAside(String topic, byte[] message, String reason) throws IOException {
        errors.addMessage(topic, message, reason);
    }

    @Override
    public void setAside(Delivery delivery, InputStream json, TarnException why) throws IOException {
        errors.addDelivery(delivery, json, why);
    }

    @Override
    public List<Command> commands() {
        return List.of(refused.command());
    }

    @Override
    public List<Reading> readings() {
        return refused.readings();
    }
}
