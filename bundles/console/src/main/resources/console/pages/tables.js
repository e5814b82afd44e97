// The network's tables, the columns of one, and a chart of a column above the latest rows.
import { grid } from '../grid.js';
import { networkTables } from '../network.js';
import { ask, select, sqlName } from '../node.js';
import { card, counted, empty, errorBox, fill, h, heading } from '../parts.js';
import { trend } from '../trend.js';

const SYSTEM = ['row_id', 'insert_timestamp', 'tsd_name', 'tsd_id'];
const KINDS = { bigint: 'integer', 'character varying': 'text', 'timestamp without time zone': 'time' };
const LATEST_ROWS = 10;

const address = (...path) => `#/tables/${path.map(encodeURIComponent).join('/')}`;

const entry = (text, note, properties) => h('a', properties, h('span', {}, text), h('span.muted', {}, note));

export default async function tables(page, signal, [dbms, table, column]) {
  const all = await networkTables();
  page.append(heading('Tables', 'Everything in the network. Choose a numeric column to chart it.'));
  if (!all.length) {
    const example = `curl -X PUT ${location.origin} -H 'dbms: plant' -H 'table: tanks' -d '{"level": 4.2}'`;
    page.append(
      card('No tables yet', h('p', {}, 'The first row sent to an operator makes one:'), h('pre', {}, example)),
    );
    return;
  }
  const chosen = all.find((one) => one.dbms === dbms && one.table === table) ?? all[0];
  const links = all.map((one) =>
    entry(one.table, one.dbms, { href: address(one.dbms, one.table), ariaCurrent: one === chosen || null }),
  );
  const search = h('input', { type: 'search', placeholder: 'Find a table', ariaLabel: 'Find a table' });
  search.oninput = () =>
    links.forEach((link) => (link.hidden = !link.textContent.includes(search.value.toLowerCase())));
  const side = h('div.stack', {}, card(null, search, h('nav.menu', { ariaLabel: 'Tables' }, links)));
  const detail = h('div.stack');
  page.append(h('div.split', {}, side, detail));

  const schema = await ask(
    `get columns where dbms = "${chosen.dbms}" and table = "${chosen.table}" and details = true and format = json`,
  );
  const columns = Object.entries(schema.columns)
    .filter(([name]) => !SYSTEM.includes(name))
    .map(([name, type]) => ({ name, kind: KINDS[type] ?? type }));
  const named = (...kinds) => columns.filter((one) => kinds.includes(one.kind)).map((one) => one.name);
  const time = schema.time_axis;
  const tags = named('text', 'boolean').filter((name) => !Object.values(schema.companions).includes(name));
  const numbers = named('integer', 'float');
  const chartHolder = h('div', { hidden: !numbers.length });
  const columnLinks = columns.map(({ name, kind }) =>
    entry(
      name,
      name === schema.time_column ? 'time column' : kind,
      numbers.includes(name) ? { href: address(chosen.dbms, chosen.table, name), onclick: pick } : {},
    ),
  );
  let charting = new AbortController();

  // The page stays as it is, so that the keyboard keeps its place in the list.
  function pick(event) {
    event.preventDefault();
    history.replaceState(null, '', event.currentTarget.href);
    chart(columns[columnLinks.indexOf(event.currentTarget)].name);
  }

  function chart(name) {
    charting.abort();
    charting = new AbortController();
    columnLinks.forEach((link, index) => (link.ariaCurrent = columns[index].name === name || null));
    const subject = { ...chosen, time, column: name, tags };
    fill(chartHolder, trend(subject, AbortSignal.any([signal, charting.signal])));
  }

  side.append(card('Columns', h('nav.menu.columns', { ariaLabel: 'Columns' }, columnLinks)));
  detail.append(chartHolder);
  if (numbers.length) {
    chart(numbers.includes(column) ? column : numbers[0]);
  }
  detail.append(await latestRows(chosen, columns, time, signal).catch(errorBox));
}

async function latestRows({ dbms, table, clusters }, columns, time, signal) {
  const names = [...new Set([time, ...columns.map((column) => column.name)])].map(sqlName).join(', ');
  const [[total], rows] = await Promise.all([
    select(dbms, `select count(*) as n from ${sqlName(table)}`, signal),
    select(dbms, `select ${names} from ${sqlName(table)} order by ${sqlName(time)} desc limit ${LATEST_ROWS}`, signal),
  ]);
  const about = h('span.muted', {}, `${counted(total.n, 'row')} in ${dbms}.${table}, held by ${clusters}`);
  return card(
    null,
    h('div.row', {}, h('h2', {}, 'Latest rows'), about),
    rows.length ? grid('Latest rows', rows) : empty('No rows.'),
  );
}
