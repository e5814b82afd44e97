// Every node's health, and how far each cluster's replicas are behind.
import { grid } from '../grid.js';
import { askEach, networkNodes, policiesOf } from '../network.js';
import { ask } from '../node.js';
import { badge, card, count, empty, figure, h, heading, keepFilled } from '../parts.js';

const REFRESH_SECONDS = 5;

export default function nodes(page, signal) {
  const content = h('div.stack', {}, empty('Asking the nodes…'));
  page.append(heading('Nodes', `Checked from this node every ${REFRESH_SECONDS} seconds.`), content);
  return keepFilled(content, REFRESH_SECONDS, signal, survey);
}

async function survey() {
  const [tested, operators, policies] = await Promise.all([
    ask('test network where format=json'),
    networkNodes('operator'),
    policiesOf('cluster'),
  ]);
  const up = new Set(tested.filter((node) => node.Status === '+').map((node) => node.Address));
  const health = (address) => (up.has(address) ? badge('good', 'up') : badge('bad', 'down'));
  const clusters = await Promise.all(
    [...new Set(operators.map((node) => node.cluster))].map(async (id) => {
      const members = operators.filter((node) => node.cluster === id);
      const lags = members.length > 1 ? await lagsOf(members.filter((node) => up.has(node.address))) : null;
      return { name: policies.find(({ cluster }) => cluster.id === id)?.cluster.name ?? id, members, lags };
    }),
  );
  const replicas = clusters.flatMap(({ name, members, lags }) =>
    members.map((node) => ({
      Cluster: name,
      Operator: node.name,
      Duty: node.main ? 'main' : 'replica',
      Health: health(node.address),
      'Replica lag': lags ? lagBadge(lags.get(node.member)) : 'no replica',
    })),
  );
  const all = tested.map((node) => ({
    Node: node['Node Name'],
    Role: node['Node Type'],
    Address: node.Address,
    Health: health(node.Address),
    'Reply (ms)': node['Time (ms)'] ?? undefined,
    ...(up.has(node.Address) ? {} : { Problem: node.Details }),
  }));
  const worstLag = Math.max(0, ...clusters.flatMap(({ lags }) => [...(lags?.values() ?? [])]));
  return [
    h(
      'div.figures',
      {},
      figure('Nodes up', `${up.size} of ${new Set(tested.map((node) => node.Address)).size}`),
      figure('Clusters', count(clusters.length)),
      figure('Worst replica lag, in rows', count(worstLag)),
    ),
    card('Clusters', replicas.length ? grid('Clusters', replicas) : empty('No operator has joined yet.')),
    card('All nodes', grid('All nodes', all, count)),
  ];
}

/** Rows that each member lacks, by member id. Members may disagree, and the worst report counts. */
async function lagsOf(members) {
  const lags = new Map();
  for (const { reply } of await askEach(members, 'get cluster info where format=json')) {
    for (const { member, lag } of (reply?.members ?? []).filter((one) => one.lag != null)) {
      lags.set(member, Math.max(lag, lags.get(member) ?? 0));
    }
  }
  return lags;
}

function lagBadge(lag) {
  return lag === 0 ? badge('good', 'in step') : badge('warn', lag === undefined ? 'unknown' : `${count(lag)} behind`);
}
