// A time-series chart that zooms by dragging, and by buttons for keyboards and touch screens.
import uPlot from './uplot/uPlot.esm.js';
import { button, counted, h } from './parts.js';

const COLOURS = [
  '#0f93a5',
  '#e07b18',
  '#7b5cd6',
  '#2f9e55',
  '#d6456b',
  '#3b78e0',
  '#b08900',
  '#c052c0',
  '#6b8e23',
  '#a0674b',
  '#6f8591',
  '#e2553a',
];
const HEIGHT = 340;
const SHORTEST_SECONDS = 0.01;

const themed = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(name);
const axis = (more) => ({
  stroke: themed('--muted'),
  grid: { stroke: themed('--line'), width: 1 },
  ticks: { show: false },
  ...more,
});
const valueWidth = (plot, labels) => 24 + 7 * Math.max(3, ...(labels ?? []).map((label) => label.length));
const clock = (seconds) =>
  new Date(seconds * 1000).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

/** The legend shows the value under the pointer, and the latest one while there is no pointer. */
function legend(values, print) {
  const latest = values.findLast((value) => value != null);
  return (plot, value, series, index) => {
    const shown = index == null ? latest : value;
    return shown == null ? '--' : print(shown);
  };
}

export class Chart {
  #canvas = h('div.chart', { role: 'figure', ariaLabel: 'Chart. Download CSV gives its values.' });
  #note = h('span.muted');
  #plot;
  #onZoom;

  /** `onZoom` is told the new {min, max}, or nothing on a reset. Without it the chart zooms into the points it has. */
  constructor(signal, onZoom = (range = this.#whole()) => this.#plot.setScale('x', range)) {
    this.#onZoom = onZoom;
    const tools = [
      ['‹', 'Earlier', -0.5, -0.5],
      ['+', 'Zoom in', 0.25, -0.25],
      ['−', 'Zoom out', -0.5, 0.5],
      ['›', 'Later', 0.5, 0.5],
    ].map(([sign, title, start, end]) => button(sign, () => this.#move(start, end), { title, ariaLabel: title }));
    this.tools = h(
      'div.row',
      {},
      this.#note,
      h(
        'div.buttons.end',
        {},
        tools,
        button('Reset', () => onZoom()),
      ),
    );
    this.element = this.#canvas;
    const resizing = new ResizeObserver(() => requestAnimationFrame(() => this.#plot?.setSize(this.#size())));
    resizing.observe(this.#canvas);
    signal.addEventListener('abort', () => {
      resizing.disconnect();
      this.#plot?.destroy();
    });
  }

  /** With `band`, the second and third lines are the first one's least and greatest values. */
  draw({ times, lines, hidden }, { range, band, fromZero, note = 'Drag to zoom.' } = {}) {
    this.#note.textContent = hidden ? `${note} Not drawn: ${counted(hidden, 'more line')}.` : note;
    const series = lines.map(({ label, values }, index) => ({
      label,
      value: legend(values, (value) => value.toLocaleString(undefined, { maximumSignificantDigits: 6 })),
      ...(band && index > 0
        ? { stroke: `${COLOURS[0]}55`, width: 0.5, points: { show: false } }
        : { stroke: COLOURS[index], width: 1.75 }),
    }));
    const options = {
      ...this.#size(),
      series: [{ label: 'Time', value: legend(times, clock) }, ...series],
      bands: band ? [{ series: [3, 2], fill: `${COLOURS[0]}26` }] : [],
      scales: { x: { ...range }, y: fromZero ? { range: (plot, min, max) => [0, Math.max(1, max * 1.1)] } : {} },
      axes: [axis({ space: 80 }), axis({ size: valueWidth })],
      cursor: { drag: { setScale: false }, bind: { dblclick: () => () => this.#onZoom() } },
      hooks: { setSelect: [(plot) => this.#zoomToSelection(plot)] },
    };
    this.#plot?.destroy();
    this.#plot = new uPlot(options, [times, ...lines.map((line) => line.values)], this.#canvas);
  }

  #zoomToSelection(plot) {
    const { left, width } = plot.select;
    if (width > 4) {
      plot.setSelect({ width: 0, height: 0 }, false);
      this.#onZoom({ min: plot.posToVal(left, 'x'), max: plot.posToVal(left + width, 'x') });
    }
  }

  #move(start, end) {
    const { min, max } = this.#plot.scales.x;
    const range = { min: min + start * (max - min), max: max + end * (max - min) };
    if (range.max - range.min >= SHORTEST_SECONDS) {
      this.#onZoom(range);
    }
  }

  #whole() {
    return { min: this.#plot.data[0][0], max: this.#plot.data[0].at(-1) };
  }

  #size() {
    return { width: this.#canvas.clientWidth || 600, height: HEIGHT };
  }
}
