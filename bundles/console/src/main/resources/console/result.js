// Shows a command's reply: rows as a table or a chart, and anything else as the node printed it.
import { Chart } from './chart.js';
import { csvButton } from './csv.js';
import { grid } from './grid.js';
import { parse } from './node.js';
import { button, card, count, counted, empty, h } from './parts.js';
import { toSeries } from './series.js';

const isRow = (item) => item !== null && typeof item === 'object' && !Array.isArray(item);

export function result(text, milliseconds, signal) {
  const reply = parse(text);
  const rows = reply?.Query ?? reply;
  const took = `${count(Math.round(milliseconds))} ms`;
  const title = (about, ...tools) =>
    h('div.row', {}, h('h2', {}, 'Result'), h('span.muted', { role: 'status' }, about), h('div.row.end', {}, tools));
  if (!Array.isArray(rows) || !rows.every(isRow)) {
    return card(
      null,
      title(took),
      text.trim() ? h('pre', { tabIndex: 0 }, text.replace(/^[\r\n]+/, '')) : empty('Done.'),
    );
  }
  const statistics = reply.Statistics?.[0];
  const about = [counted(rows.length, 'row'), statistics && counted(statistics.Nodes, 'node'), took];
  const unheard = statistics?.Unheard?.map(({ member, since }) => `not heard from ${member} since ${since}`) ?? [];
  const missing = statistics?.Missing && `missing: ${statistics.Missing}`;
  const summary = [...about, missing, ...unheard].filter(Boolean).join(' · ');
  if (!rows.length) {
    return card(null, title(summary), empty('No rows.'));
  }
  const series = toSeries(rows);
  const views = { Table: h('div.stack', {}, grid('Result', rows)) };
  const chart = series && new Chart(signal);
  if (chart) {
    views.Chart = h('div.stack', {}, chart.element, chart.tools);
  }
  const tabs = Object.keys(views).map((name) => button(name, () => show(name)));

  function show(chosen) {
    Object.entries(views).forEach(([name, view]) => (view.hidden = name !== chosen));
    tabs.forEach((tab) => (tab.ariaPressed = tab.textContent === chosen));
    if (chosen === 'Chart') {
      chart.draw(series);
    }
  }

  show('Table');
  return card(
    null,
    title(
      summary,
      chart && h('div.buttons', {}, tabs),
      csvButton('result', () => rows),
    ),
    Object.values(views),
  );
}
