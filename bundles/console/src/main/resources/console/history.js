// The commands run in this browser, newest first.
const KEY = 'tarn.history.1';
const KEPT = 50;
const SECRET = /password|secret|token/i;

/** Each as {text, dbms}. */
export const entries = () => JSON.parse(localStorage.getItem(KEY) ?? '[]');

export function remember(text, dbms) {
  if (!SECRET.test(text)) {
    const others = entries().filter((entry) => entry.text !== text);
    localStorage.setItem(KEY, JSON.stringify([{ text, dbms }, ...others].slice(0, KEPT)));
  }
}

export const forget = () => localStorage.removeItem(KEY);
