// The rows that operators and publishers have set aside, with their reasons.
import { csvButton } from '../csv.js';
import { grid } from '../grid.js';
import { askEach, networkNodes } from '../network.js';
import { card, empty, failures, h, heading, keepFilled } from '../parts.js';

const REFRESH_SECONDS = 10;

export default function refused(page, signal) {
  const content = h('div.stack', {}, empty('Asking the nodes…'));
  let rows = [];

  async function gather() {
    const answers = await askEach(await networkNodes('operator', 'publisher'), 'get refused rows where format=json');
    rows = answers
      .flatMap((node) =>
        (node.reply ?? []).map(({ Time, DBMS, Table, Reason, File }) => ({
          Time: Time.slice(0, 19),
          Node: node.name,
          Table: `${DBMS}.${Table}`,
          Reason,
          File,
        })),
      )
      .sort((a, b) => b.Time.localeCompare(a.Time));
    return [
      failures(answers),
      card(null, rows.length ? grid('Refused rows', rows) : empty('No row has been refused.')),
    ];
  }

  const about = "The latest of each node, in its own time. The rows are kept in the node's error directory.";
  page.append(
    heading(
      'Refused rows',
      about,
      csvButton('refused-rows', () => rows),
    ),
    content,
  );
  return keepFilled(content, REFRESH_SECONDS, signal, gather);
}
