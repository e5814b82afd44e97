package tarn.ledger.command;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;
import tarn.api.ledger.PolicyValidator;
import tarn.api.net.Address;
import tarn.api.node.Launch;
import tarn.api.wiring.Switchboard;
import tarn.kit.Options;
import tarn.kit.json.Json;
import tarn.ledger.NodeLedger;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyParser;
import tarn.ledger.policy.PolicyTableName;
import tarn.ledger.policy.TablePolicyRules;
import tarn.ledger.state.ChangeKind;
import tarn.ledger.state.ClusterLayout;
import tarn.ledger.state.PolicyChange;

/** The {@code blockchain} commands. */
@Component(immediate = true, service = Commands.class)
public final class PolicyCommands implements Commands {
    private static final String DELIVERY_OPTIONS = " [and local = true|false] [and master = ip:port]";

    private final NodeLedger ledger;
    private final Switchboard switchboard;
    private final int maxNesting;

    @Activate
    public PolicyCommands(@Reference NodeLedger ledger, @Reference Switchboard switchboard, @Reference Launch launch) {
        this.ledger = ledger;
        this.switchboard = switchboard;
        this.maxNesting = launch.limits().nesting();
    }

    @Override
    public List<Command> commands() {
        return List.of(
                new Command(
                        Help.reads(
                                "blockchain get",
                                "[type | (type, …) | *] [where conditions] [bring[.suffix…] paths [separator = text]]",
                                "Finds policies in this node's copy of the ledger.",
                                "blockchain get operator where port > 1024 bring.ip_port"),
                        call -> PolicySearch.run(
                                call.arguments(),
                                call.variables(),
                                ledger.localLedger().all())),
                new Command(
                        Help.writes(
                                        "blockchain insert",
                                        "where policy = [JSON or !name]" + DELIVERY_OPTIONS,
                                        "Adds a policy. If no master answers it is published later, unless local is false.",
                                        "blockchain insert where policy = {\"note\": {\"id\": \"n1\", \"text\": \"hello\"}}")
                                .acrossNetwork(),
                        this::insert),
                new Command(
                        Help.writes(
                                        "blockchain update",
                                        "where policy = [JSON or !name] [and id = id]" + DELIVERY_OPTIONS,
                                        "Replaces the policy that has this id.",
                                        "blockchain update where id = n1 and policy = {\"note\": {\"text\": \"goodbye\"}}")
                                .acrossNetwork(),
                        this::update),
                new Command(
                        Help.writes(
                                        "blockchain drop",
                                        "policy where id = [id] | policy = [JSON or !name]" + DELIVERY_OPTIONS,
                                        "Removes a policy.",
                                        "blockchain drop policy where id = n1")
                                .acrossNetwork(),
                        this::drop),
                new Command(
                        Help.writes(
                                        "blockchain prepare policy",
                                        "[JSON or !name]",
                                        "Checks a policy and adds its id and date, without inserting it. A variable is updated.",
                                        "blockchain prepare policy {\"note\": {\"text\": \"hello\"}}")
                                .acrossNetwork(),
                        this::prepare));
    }

    private Reply insert(Invocation call) {
        Options options = options(call, "policy", "local", "master");
        return submit(ChangeKind.INSERT, withTimeColumn(validate(parse(options.require("policy")))), options, call);
    }

    private Reply update(Invocation call) {
        Options options = options(call, "policy", "id", "policy_id", "local", "master");
        Policy policy = parse(options.require("policy"));
        String id = givenId(options).orElse(policy.id());
        if (id.isEmpty() || !(policy.id().isEmpty() || policy.id().equals(id))) {
            throw PolicyFields.badPolicy("Name the policy to replace by one id: in the policy, or as id = …");
        }
        return submit(
                ChangeKind.UPDATE,
                withTimeColumn(validate(PolicyFields.with(policy, PolicyFields.ID, id))),
                options,
                call);
    }

    private Reply drop(Invocation call) {
        Options options = options(call, "policy", "id", "policy_id", "local", "master");
        String id = givenId(options)
                .or(() -> options.find("policy")
                        .map(text -> PolicyFields.withIdAndDate(parse(text)).id()))
                .orElseGet(() -> options.require(PolicyFields.ID));
        return submit(ChangeKind.DROP, PolicyFields.idOnly(id), options, call);
    }

    private Reply prepare(Invocation call) {
        Options options =
                Options.parse("policy = " + call.arguments(), call.variables()).allowing("policy");
        Map<String, Object> policy = PolicyFields.toMap(validate(parse(options.require("policy"))));
        if (call.arguments().matches("![\\p{L}\\p{N}_]+")) {
            call.variables().set(call.arguments().substring(1), Json.toText(policy));
        }
        return new Reply.Json(policy);
    }

    /** The word {@code policy} may follow the verb, and the policy itself may stand for {@code where policy = …}. */
    private static Options options(Invocation call, String... allowed) {
        String text = call.arguments().replaceFirst("(?i)^policy\\s+(?=[^\\s=])", "");
        return Options.parse(text.startsWith("!") || text.startsWith("{") ? "policy = " + text : text, call.variables())
                .allowing(allowed);
    }

    private static Optional<String> givenId(Options options) {
        return options.find(PolicyFields.ID).or(() -> options.find("policy_id"));
    }

    private Policy parse(String text) {
        return PolicyParser.parse(text, maxNesting);
    }

    private Policy validate(Policy written) {
        Policy policy = PolicyFields.withIdAndDate(written);
        switchboard.all(PolicyValidator.class).forEach(validator -> validator.check(policy));
        return policy;
    }

    /** A table policy that records no time column would be taken for one of 0.2.0. */
    private Policy withTimeColumn(Policy policy) {
        if (!policy.type().equals(PolicyFields.TABLE)) {
            return policy;
        }
        PolicyTableName name = PolicyTableName.of(policy.fields());
        return ledger.localLedger()
                .read(policies -> ClusterLayout.of(policies).holders(name).isEmpty()
                        ? TablePolicyRules.forNewTable(policy)
                        : TablePolicyRules.forExistingTable(
                                policy,
                                policies.findTable(name)
                                        .filter(current -> current.id().equals(policy.id()))));
    }

    private Reply submit(ChangeKind kind, Policy policy, Options options, Invocation call) {
        boolean local = options.flag("local", true);
        List<Address> masters = options.find("master").map(Address::parseList).orElse(List.of());
        if (!masters.isEmpty()
                && Collections.disjoint(masters, ledger.localLedger().masters())) {
            if (call.caller().origin().guest()) {
                throw new TarnException(
                        ErrorCode.FORBIDDEN,
                        "That node follows other masters, and only an admin may change that from another node. Leave out 'master'.");
            }
            ledger.synchronizer().enable(masters, Optional.empty());
        }
        return ledger.submitAndAwait(PolicyChange.of(kind, policy), local)
                ? Reply.DONE
                : new Reply.Text("The change is kept on this node, and will be published when a master answers.");
    }
}
