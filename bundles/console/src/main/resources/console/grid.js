// A table of rows, which are objects keyed by column.
import { button, count, h } from './parts.js';

const ROWS_AT_A_TIME = 500;
const LONG_TEXT = 32;

export const isNumber = (value) => typeof value === 'number' || typeof value === 'bigint';

export const columnsOf = (rows) => [...new Set(rows.flatMap(Object.keys))];

/** A value as one piece of text. */
export function cellText(value) {
  const digits = (key, inner) => (typeof inner === 'bigint' ? String(inner) : inner);
  return typeof value === 'object' ? JSON.stringify(value, digits) : String(value);
}

/** A cell is a value or an element. `format` turns numbers into text. */
export function grid(label, rows, format = String) {
  const columns = columnsOf(rows);
  const numeric = columns.map((column) => rows.some((row) => isNumber(row[column])));
  const align = (index) => (numeric[index] ? '.number' : '');
  const body = h('tbody');
  const more = button('', showMore);

  function cell(value, index) {
    if (value instanceof Node || value === undefined) {
      return h(`td${align(index)}`, {}, value);
    }
    const text = isNumber(value) ? format(value) : cellText(value);
    return h(`td${align(index)}${value === null ? '.null' : ''}${text.length > LONG_TEXT ? '.long' : ''}`, {}, text);
  }

  function showMore() {
    for (const row of rows.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME)) {
      body.append(
        h(
          'tr',
          {},
          columns.map((column, index) => cell(row[column], index)),
        ),
      );
    }
    more.textContent = `Show more (${count(rows.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === rows.length;
  }

  showMore();
  const titles = columns.map((column, index) => h(`th${align(index)}`, { scope: 'col' }, column));
  const table = h('table', {}, h('thead', {}, h('tr', {}, titles)), body);
  return [h('div.grid', { tabIndex: 0, role: 'region', ariaLabel: label }, table), more];
}
