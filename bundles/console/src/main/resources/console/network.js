// What the ledger says of the network's tables and nodes.
import { ask } from './node.js';

/** Each as {dbms, table, clusters}. */
export async function networkTables() {
  const tables = await ask('get virtual tables where format=json');
  return tables.map((row) => ({ dbms: row.DBMS, table: row.Table, clusters: row.Clusters }));
}

/** The policies of the nodes in these roles, each with its role and address. */
export async function networkNodes(...roles) {
  const policies = await ask(`blockchain get (${roles.join(', ')})`);
  return policies
    .flatMap(Object.entries)
    .map(([role, node]) => ({ ...node, role, address: `${node.ip}:${node.port}` }))
    .sort((a, b) => String(a.name).localeCompare(b.name));
}

/** Asks all the nodes at once, so that one that is down hides none of the others. Each gains a reply or a failure. */
export function askEach(nodes, command) {
  return Promise.all(
    nodes.map((node) =>
      ask(command, node.address).then(
        (reply) => ({ ...node, reply }),
        (failure) => ({ ...node, failure }),
      ),
    ),
  );
}
