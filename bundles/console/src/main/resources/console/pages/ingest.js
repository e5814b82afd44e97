// How fast rows are arriving, from the growth of the operators' counts.
import { Chart } from '../chart.js';
import { grid } from '../grid.js';
import { askEach, networkNodes } from '../network.js';
import { card, count, empty, failures, figure, h, heading, keepFilled } from '../parts.js';

const REFRESH_SECONDS = 2;
const WINDOW_SECONDS = 600;

export default function ingest(page, signal) {
  const chart = new Chart(signal);
  const content = h('div.stack', {}, empty('Asking the operators…'));
  const earlier = new Map();
  const samples = [];

  /** Undefined at an operator's first answer. A table that appears later began at nothing. */
  function rate(node, table, rows, now) {
    const before = earlier.get(node.address);
    return before && Math.max(0, rows - (before.rows.get(table) ?? 0)) / (now - before.at);
  }

  async function sample() {
    const answers = await askEach(await networkNodes('operator'), 'get streaming where format=json');
    const now = Date.now() / 1000;
    const measured = earlier.size > 0;
    const rows = [];
    for (const node of answers.filter((one) => one.reply)) {
      const taken = new Map(node.reply.map((table) => [table.table, table['File Rows'] + table['Streaming Rows']]));
      rows.push(
        ...node.reply.map((table) => ({
          Operator: node.name,
          Table: table.table,
          'Rows/s': rate(node, table.table, taken.get(table.table), now),
          'Rows since start': taken.get(table.table),
          Buffered: table['Streaming Cached'],
          'Idle for': table['Last Process'],
        })),
      );
      earlier.set(node.address, { at: now, rows: taken });
    }
    const total = (column) => rows.reduce((sum, row) => sum + (row[column] ?? 0), 0);
    if (measured) {
      samples.push({ at: now, rate: total('Rows/s') });
      samples.splice(0, samples.length - WINDOW_SECONDS / REFRESH_SECONDS);
    }
    const lines = [{ label: 'Rows/s', values: samples.map((one) => one.rate) }];
    const range = { min: Math.min(samples[0]?.at ?? now, now - 5 * REFRESH_SECONDS), max: now };
    chart.draw({ times: samples.map((one) => one.at), lines }, { range, fromZero: true });
    return [
      failures(answers),
      h(
        'div.figures',
        {},
        figure('Rows a second', measured ? count(total('Rows/s')) : '…'),
        figure('Rows since start', count(total('Rows since start'))),
        figure('Rows in open buffers', count(total('Buffered'))),
      ),
      card(
        'By table',
        rows.length ? grid('Ingest by table', rows, count) : empty('No rows since the operators started.'),
      ),
    ];
  }

  const about = `Measured on all operators every ${REFRESH_SECONDS} seconds, while this page is open.`;
  page.append(heading('Ingest', about), content, card('Rows a second', chart.element));
  return keepFilled(content, REFRESH_SECONDS, signal, sample);
}
