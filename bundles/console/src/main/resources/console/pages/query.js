// The editor for SQL and commands.
import { entries, forget, remember } from '../history.js';
import { networkTables } from '../network.js';
import { selectCommand, send, sqlName } from '../node.js';
import { button, card, chooser, empty, errorBox, fill, h, heading, labelled } from '../parts.js';
import { result } from '../result.js';

// How a SQL statement begins. Before "=", such a word is a key of the dictionary.
const FIRST_WORDS = [
  /select|with|values|explain|truncate|alter|insert\s+into|delete\s+from/,
  /update\s+\S+\s+((as\s+)?\S+\s+)?set/,
  /(create(\s+or\s+replace)?|drop|refresh)\s+(materialized\s+)?view/,
  // With "where dbms = …", these two are commands.
  /(create|drop)\s+table(?!\s+\S+\s+where\b)/,
];
const SQL = new RegExp(String.raw`^((${FIRST_WORDS.map((words) => words.source).join('|')})\b(?!\s*=)|\(|--|/\*)`, 'i');

// What is being typed survives a visit to another page.
let draft;

export default async function query(page, signal) {
  const tables = await networkTables();
  const databases = [...new Set([...tables.map((table) => table.dbms), 'almgm', 'blockchain'])];
  const database = chooser(databases.map((name) => [name, name]));
  const editor = h('textarea', { rows: 5, spellcheck: false, autocapitalize: 'off', ariaLabel: 'SQL or command' });
  const stop = button('Stop', () => running.abort(), { hidden: true });
  const output = h('div');
  const past = h('div.menu');
  let running = new AbortController();
  let recalled = -1;

  function load({ text, dbms }) {
    editor.value = text;
    database.value = databases.includes(dbms) ? dbms : databases[0];
    editor.focus();
  }

  function showHistory() {
    const all = entries().map((entry) => button(entry.text, () => load(entry), { title: entry.text }));
    fill(past, all.length ? all : empty('What you run appears here.'));
  }

  function clearHistory() {
    forget();
    showHistory();
  }

  async function run() {
    const text = editor.value.trim();
    if (!text) {
      return;
    }
    running.abort();
    const mine = (running = new AbortController());
    const ended = AbortSignal.any([signal, mine.signal]);
    remember(text, database.value);
    recalled = 0;
    showHistory();
    stop.hidden = false;
    fill(output, card(null, empty('Running…')));
    const began = performance.now();
    const command = SQL.test(text) ? selectCommand(database.value, text) : text.replace(/^<(.*)>$/s, '$1');
    const shown = await send(command, { signal: ended }).then(
      (reply) => result(reply, performance.now() - began, ended),
      (failure) => (ended.aborted ? card(null, empty('Stopped.')) : errorBox(failure)),
    );
    if (running === mine) {
      stop.hidden = true;
      fill(output, shown);
    }
  }

  editor.onkeydown = (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      run();
    } else if (step && event.altKey && entries()[recalled + step]) {
      event.preventDefault();
      recalled += step;
      load(entries()[recalled]);
    }
  };
  signal.addEventListener('abort', () => (draft = { text: editor.value, dbms: database.value }));

  const keys = h('span.muted.end', {}, 'Ctrl+Enter runs · Alt+↑ recalls');
  const tools = h(
    'div.row',
    {},
    h('button.primary', { onclick: run }, 'Run'),
    stop,
    labelled('Database', database),
    keys,
  );
  const clear = button('Clear', clearHistory, { className: 'end' });
  page.append(
    heading('Query', "SQL asks every site. Anything else is a command for this node: try 'help'."),
    h(
      'div.split.aside-last',
      {},
      card(null, editor, tools),
      card(null, h('div.row', {}, h('h2', {}, 'History'), clear), past),
    ),
    output,
  );
  showHistory();
  const first = tables.length ? `select * from ${sqlName(tables[0].table)} limit 100` : 'help';
  load(draft ?? { text: first });
}
