// What the ledger says of the network's tables and nodes.
import { ask } from './node.js';

/** Each as {dbms, table, clusters}. */
export async function networkTables() {
  const tables = await ask('get virtual tables where format=json');
  return tables.map((row) => ({ dbms: row.DBMS, table: row.Table, clusters: row.Clusters }));
}

/** The ledger's policies of these types. A user who is confined to some databases gets what their tables tell. */
export async function policiesOf(...types) {
  try {
    return await ask(`blockchain get (${types.join(', ')})`);
  } catch (failure) {
    if (!failure.forbidden) {
      throw failure;
    }
    const holders = types.includes('operator') ? await ask('get data nodes where format=json') : [];
    return [...new Map(holders.map((row) => [row['Member ID'], operatorPolicy(row)])).values()];
  }
}

function operatorPolicy(row) {
  const [, ip, port] = row['External IP/Port'].match(/(.*):(\d+)/);
  const [name, cluster, member] = [row['Node Name'], row['Cluster ID'], row['Member ID']];
  return { operator: { name, cluster, member, ip, port, main: row.Main === '+' } };
}

/** The policies of the nodes in these roles, each with its role and address. */
export async function networkNodes(...roles) {
  const policies = await policiesOf(...roles);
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
