package tarn.query.engine.fanout;

import java.util.List;

/**
 * A cluster, or a node that answers for itself, to which a change of a table goes.
 *
 * @param cluster its id; empty for a node that answers for itself
 * @param nodes in the order to try them
 */
public record TableHolder(String name, String cluster, List<QuerySite.SiteNode> nodes) {}
