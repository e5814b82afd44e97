// Turns rows into the series of a chart.
import { columnsOf, isNumber } from './grid.js';

const MOST_SERIES = 12;
const TIME_COLUMN_NAMES = ['timestamp', 'time', 'ts', 'datetime', 'date'];
const TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?Z?$/;

/** Seconds since 1970, from a time as the node prints it: in UTC with a Z, or else in the browser's zone. */
export const seconds = (text) => Date.parse(text.replace(' ', 'T')) / 1000;

/**
 * The axis is a column that is named as time columns are, or else the first column of times. Each numeric column gives
 * a series for each combination of the text columns, other than the companions that keep its odd values.
 * Returns {times, lines: [{label, values}], hidden}, or null if there is nothing to draw.
 */
export function toSeries(rows) {
  const columns = columnsOf(rows);
  const sample = (column) => rows.find((row) => row[column] != null)?.[column];
  const times = columns.filter((column) => TIME.test(sample(column)));
  const time = TIME_COLUMN_NAMES.find((name) => times.includes(name)) ?? times[0];
  const isCompanion = (column) => columns.includes(column.match(/^(.+)_text_*$/)?.[1]);
  const own = columns.filter(
    (column) => !['row_id', 'tsd_name', 'tsd_id', ...times].includes(column) && !isCompanion(column),
  );
  const measures = own.filter((column) => isNumber(sample(column)));
  const tags = own.filter((column) => !measures.includes(column));
  if (!time || !measures.length) {
    return null;
  }
  const dated = rows.filter((row) => TIME.test(row[time]));
  const axis = [...new Set(dated.map((row) => seconds(row[time])))].sort((a, b) => a - b);
  const places = new Map(axis.map((at, index) => [at, index]));
  const lines = new Map();
  const hidden = new Set();
  for (const row of dated) {
    for (const measure of measures) {
      const label = [
        ...tags.map((tag) => String(row[tag])),
        ...(measures.length > 1 || !tags.length ? [measure] : []),
      ].join(' ');
      if (!lines.has(label) && lines.size < MOST_SERIES) {
        // To uPlot, undefined is a time that belongs to another series, and null is a gap.
        lines.set(label, new Array(axis.length).fill(undefined));
      }
      if (lines.has(label)) {
        lines.get(label)[places.get(seconds(row[time]))] = row[measure] == null ? null : Number(row[measure]);
      } else {
        hidden.add(label);
      }
    }
  }
  return { times: axis, lines: [...lines].map(([label, values]) => ({ label, values })), hidden: hidden.size };
}
