// Charts one column's latest data. Each zoom asks the network again, for buckets that fit the new range.
import { Chart } from './chart.js';
import { csvButton } from './csv.js';
import { select, sqlName } from './node.js';
import { button, card, chooser, empty, errorBox, fill, h, labelled } from './parts.js';
import { seconds, toSeries } from './series.js';

const HOUR = 3600;
const SPANS = [
  ['1 h', HOUR],
  ['6 h', 6 * HOUR],
  ['1 d', 24 * HOUR],
  ['7 d', 168 * HOUR],
  ['30 d', 720 * HOUR],
  ['All', Infinity],
];
const BUCKETS = 400;
const MOST_ROWS = 20_000;

const literal = (at) => `'${new Date(at * 1000).toISOString()}'`;

/** `time` and `column` are column names, and `tags` those that the chart can be split by. */
export function trend({ dbms, table, time, column, tags }, signal) {
  const [from, at, value] = [table, time, column].map(sqlName);
  const chart = new Chart(signal, load);
  const message = h('div', { hidden: true });
  const split = chooser([['', 'nothing'], ...tags.map((tag) => [tag, tag])], { onchange: () => load(zoomed) });
  const spans = SPANS.map(([label, length]) => button(label, () => choose(length)));
  let span;
  let zoomed;
  let rows = [];
  let loading = new AbortController();

  function choose(length) {
    span = length;
    spans.forEach((one, index) => (one.ariaPressed = SPANS[index][1] === length));
    load();
  }

  async function latest(stop) {
    const [ends] = await select(dbms, `select min(${at}) as low, max(${at}) as high from ${from}`, stop);
    if (!ends.high) {
      return undefined;
    }
    // Times are stored more finely than a browser keeps them.
    const max = seconds(ends.high) + 0.002;
    return { min: Math.min(max - 1, Math.max(seconds(ends.low), max - span)), max };
  }

  function buckets({ min, max }) {
    const outputs = split.value
      ? `${sqlName(split.value)}, avg(${value})`
      : `avg(${value}), min(${value}), max(${value})`;
    return (
      `select increments(${at}, ${BUCKETS}), min(${at}), ${outputs} from ${from}` +
      ` where ${at} >= ${literal(min)} and ${at} <= ${literal(max)}` +
      (split.value && ` group by ${sqlName(split.value)}`) +
      ` limit ${MOST_ROWS}`
    );
  }

  async function load(chosen) {
    loading.abort();
    loading = new AbortController();
    const stop = AbortSignal.any([signal, loading.signal]);
    zoomed = chosen;
    try {
      const range = chosen ?? (await latest(stop));
      const found = range ? await select(dbms, buckets(range), stop) : [];
      rows = found
        .map(Object.values)
        .map(([start, ...cells]) =>
          split.value
            ? { time: start, series: `${split.value} ${cells[0]}`, average: cells[1] }
            : { time: start, average: cells[0], min: cells[1], max: cells[2] },
        );
      const series = toSeries(rows);
      const note = found.length === MOST_ROWS ? 'Too many series: the end of the range is left out.' : 'Drag to zoom.';
      chart.draw(series ?? { times: [], lines: [] }, { range, band: series && !split.value, note });
      fill(message, empty('No values in this range.')).hidden = Boolean(series);
    } catch (failure) {
      fill(message, errorBox(failure)).hidden = stop.aborted;
    }
  }

  choose(24 * HOUR);
  const title = h(
    'div.row',
    {},
    h('h2', {}, column),
    h('span.muted', {}, `by ${time}`),
    h('div.row.end', {}, tags.length > 0 && labelled('Split by', split), h('div.buttons', {}, spans)),
  );
  chart.tools.append(csvButton(`${table}-${column}`, () => rows));
  return card(null, title, message, chart.element, chart.tools);
}
