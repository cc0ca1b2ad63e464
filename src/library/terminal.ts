import { createInterface } from 'node:readline';
import pLimit from 'p-limit';
import { escapeControls } from '../common/text';
import { subjectOf } from '../policy/action';
import type { ApprovalRequest, Approver } from './approver';

/** Escape sequences in an agent's text could otherwise redraw the question. */
function say(text: string): void {
  process.stderr.write(text.split('\n').map(escapeControls).join('\n'));
}

/** Asks on standard error and reads standard input, one question at a time. The end of the input is a no. */
export function terminalApprover(): Approver & { close(): void } {
  const reader = createInterface({ input: process.stdin, terminal: false });
  const lines = reader[Symbol.asyncIterator]();
  const inTurn = pLimit(1);

  const read = (prompt: string): Promise<string | undefined> =>
    inTurn(async () => {
      say(prompt);
      const line = await lines.next();
      return line.done ? undefined : line.value.trim();
    });
  const ask = async (title: string, text: string, { verdict }: ApprovalRequest, keys: string): Promise<string> => {
    const why = verdict.reasons.map(({ message }) => `  ${message}\n`).join('');
    const answer = await read(`\n${title}\n${text.replace(/^/gm, '  | ')}\n${why}Allow? ${keys} `);
    return answer?.toLowerCase() ?? '';
  };
  const isYes = (answer: string): boolean => answer === 'y' || answer === 'yes';
  const confirm = async (title: string, text: string, request: ApprovalRequest): Promise<boolean> =>
    isYes(await ask(title, text, request, '[y/N]'));

  return {
    command: (request) => confirm('Run a command', request.action.command, request),
    plan: (request) => confirm('Approve a plan', request.action.plan ?? '', request),
    other: (request) => confirm(`Use a tool (${request.action.kind})`, subjectOf(request.action), request),
    async write(request) {
      const title = request.action.kind === 'delete' ? 'Delete' : 'Write';
      const answer = await ask(title, request.action.paths.join('\n'), request, '[y/N/always]');
      if (answer === 'a' || answer === 'always') return 'always';
      return isYes(answer) ? 'once' : 'no';
    },
    async question(text, choices = []) {
      const answer = await read(
        `\n${text}\n${choices.map((choice, index) => `  ${index + 1}. ${choice}\n`).join('')}> `,
      );
      const named = choices.find((choice) => choice.toLowerCase() === answer?.toLowerCase());
      return named ?? choices[Number(answer) - 1] ?? answer;
    },
    status: (line) => say(`${line}\n`),
    close: () => reader.close(),
  };
}
