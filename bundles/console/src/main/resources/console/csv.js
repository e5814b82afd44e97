// Saves rows as CSV (RFC 4180).
import { cellText, columnsOf, isNumber } from './grid.js';
import { button, h } from './parts.js';

// Without it, Excel reads UTF-8 as the local code page.
const BYTE_ORDER_MARK = '\ufeff';
const FORMULA_START = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/;

function field(value) {
  if (value == null || isNumber(value) || typeof value === 'boolean') {
    return String(value ?? '');
  }
  const text = cellText(value);
  // A spreadsheet runs text that begins like a formula, even in quotes. An apostrophe keeps it text.
  return `"${FORMULA_START.test(text) ? "'" : ''}${text.replaceAll('"', '""')}"`;
}

function download(name, rows) {
  const columns = columnsOf(rows);
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  const text = BYTE_ORDER_MARK + lines.map((line) => `${line.map(field).join(',')}\r\n`).join('');
  const href = URL.createObjectURL(new Blob([text], { type: 'text/csv' }));
  h('a', { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `rows` is asked at the click. */
export const csvButton = (name, rows) => button('Download CSV', () => download(name, rows()));
