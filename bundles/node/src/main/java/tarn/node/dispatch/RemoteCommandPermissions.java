package tarn.node.dispatch;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tarn.api.command.Caller;
import tarn.api.command.Help;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.api.net.RemoteDispatcher;
import tarn.kit.security.DestinationGuard;
import tarn.node.dictionary.NodeDictionary;
import tarn.node.dispatch.PhraseMatcher.PhraseMatch;

/**
 * Checks that a caller may send a command to other nodes. The receiving nodes check too, but those of an older release
 * enforce fewer rules.
 */
record RemoteCommandPermissions(RemoteDispatcher remoteDispatcher, Ledger ledger, NodeDictionary dictionary) {
    private static final String DATA_COMMAND = "data";
    private static final Pattern READ_PHRASES = Pattern.compile("(get|test|query|sql)\\b.*|blockchain get|file test");
    private static final Pattern CONFIGURE_PHRASES = Pattern.compile("(run|exit|set|connect|disconnect)\\b.*");

    /** Infers from its verb which right a command needs, when its bundle is not on this node. */
    static Optional<Help> inferHelp(String line) {
        return UnknownCommands.bundleOf(line).map(PhraseMatch::phrase).map(phrase -> {
            if (READ_PHRASES.matcher(phrase).matches()) {
                return Help.reads(phrase, "", "", "").confining();
            }
            Help help =
                    Help.writes(phrase, "", "", "").needing(phrase.equals(DATA_COMMAND) ? Right.SENDER : Right.WRITER);
            return CONFIGURE_PHRASES.matcher(phrase).matches()
                    ? help
                    : help.acrossNetwork().confining();
        });
    }

    /** @param help empty if this node does not know the command */
    void check(Optional<Help> help, Request request, String destination) throws IOException {
        Caller caller = request.caller();
        if (help.isEmpty()) {
            caller.checkRight(Right.READER, "Sending this to another node");
            return;
        }
        CommandPermissions.checkRight(help.get(), caller);
        if (!help.get().changes() || caller.managesNetwork()) {
            return;
        }
        String self = dictionary.find("ip").orElse("") + ":"
                + dictionary.find("anylog_server_port").orElse("");
        List<Address> others = remoteDispatcher.resolve(destination, caller).stream()
                .filter(peer -> !peer.toString().equals(self))
                .toList();
        if (!others.isEmpty()) {
            CommandPermissions.refuseReconfiguring(help.get(), caller);
            DestinationGuard.checkListed(others, ledgerAddresses(), caller);
        }
    }

    /** The peer addresses in the ledger's node policies. */
    private List<String> ledgerAddresses() {
        return Policy.NODE_TYPES.stream()
                .flatMap(type -> ledger.policies(type).stream())
                .flatMap(node ->
                        Stream.of(node.text("ip"), node.text("local_ip")).map(host -> host + ":" + node.text("port")))
                .toList();
    }
}
