// Shows the page that the address names.
import { ask } from './node.js';
import { errorBox } from './parts.js';
import bundles from './pages/bundles.js';
import ingest from './pages/ingest.js';
import nodes from './pages/nodes.js';
import query from './pages/query.js';
import refused from './pages/refused.js';
import tables from './pages/tables.js';

const PAGES = new Map(Object.entries({ tables, query, nodes, ingest, refused, bundles }));
const main = document.querySelector('main');
let visit = new AbortController();

// A page fills the element that it is given, and stops its work when the signal fires.
async function show() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [named, ...path] = location.hash.split('/').slice(1);
  const name = PAGES.has(named) ? named : 'tables';
  for (const link of document.querySelectorAll('header nav a')) {
    link.ariaCurrent = link.hash === `#/${name}` ? 'page' : null;
  }
  document.title = `${document.querySelector('header [aria-current]').textContent} · Tarn`;
  const page = Object.assign(document.createElement('div'), { className: `stack ${name}` });
  main.replaceChildren(page);
  try {
    await PAGES.get(name)(page, signal, path.map(decodeURIComponent));
  } catch (failure) {
    page.append(errorBox(failure));
  }
}

addEventListener('hashchange', () => {
  main.focus({ preventScroll: true });
  show();
});
show();
document.querySelector('#node').textContent = (await ask('get status where format=json')).assigned_name;
