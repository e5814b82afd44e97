package tarn.query.engine.change;

import tarn.api.ledger.Ledger;
import tarn.api.ledger.NetworkTopology;
import tarn.api.net.PeerClient;
import tarn.api.store.DatabaseCatalog;
import tarn.query.engine.change.site.ChangeParticipant;

/** What the statements that this node takes are carried out with. */
public record ChangeServices(
        ChangeParticipant local,
        PeerClient peers,
        NetworkTopology topology,
        Ledger ledger,
        DatabaseCatalog databases) {}
