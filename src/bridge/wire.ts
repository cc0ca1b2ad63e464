// One connection carries one request: a line of JSON, then the payload's bytes as the agent sent them. The window sends
// an empty line as a heartbeat while it works, and then a line of JSON with the reply. Unknown keys are ignored, so
// the version only goes up for a change that an older window would misread. A window reads every older version.
//
// The shortcut puts its environment before the payload. It gets marks in place of JSON, and nothing if it is refused.
import { AGENTS_OF_0_1_0 } from '../agents/constants';
import { objectAt } from '../common/collections';
import { hasOrganisation } from '../common/state';
import { parseFields, type Fields } from './json';
import { isAgentId, type HookReply, type HookRequest } from './message';

const WIRE_VERSION = 1;
/** The same, for a window that must know of the organisation's policy, or of an agent that 0.1.0 does not. */
const NEWEST_VERSION = 2;
export const MAX_PAYLOAD_BYTES = 16 * 1024 * 1024;
export const TOO_LARGE = 'the request is over the limit of 16 MiB. Make the change in smaller steps.';
export const ENDED_AS_IT_ANSWERED = 'it ended just as it answered. Try again.';
export const HEARTBEAT_MS = 5000;
/** Comes before a reply that is held until its call is logged. After it, asking again would log the call twice. */
export const DECIDED = ' ';
/** Tells the shortcut that its request is being handled. */
export const TAKEN = '+';
/** The shortcut adds one of these to the marks that it got: the connection ended, or it stopped waiting. */
export const [CLOSED, TIMED_OUT] = ['.', '?'];
const MAX_HEAD_BYTES = 4096;

type Head = Omit<HookRequest, 'payload'>;

export interface ReceivedRequest extends HookRequest {
  readonly payload: Fields;
  /** Only the shortcut sends it. */
  readonly env?: Readonly<Record<string, string>>;
}

export function encodeRequest(request: Head, payload: Buffer): Buffer {
  const { id, agent, event, background, managed, resumes, pathOverrides = [] } = request;
  const version = hasOrganisation() || !AGENTS_OF_0_1_0.includes(agent) ? NEWEST_VERSION : WIRE_VERSION;
  const head = { version, id, agent, event, background, managed, resumes, bytes: payload.length };
  let sent: Head = head;
  for (const override of pathOverrides) {
    const longer = { ...head, pathOverrides: [...(sent.pathOverrides ?? []), override] };
    // No window reads a longer line, so an override that does not fit is left out.
    if (Buffer.byteLength(JSON.stringify(longer)) < MAX_HEAD_BYTES) sent = longer;
  }
  return Buffer.concat([Buffer.from(`${JSON.stringify(sent)}\n`), payload]);
}

function arePathOverrides(value: unknown): value is Head['pathOverrides'] {
  const isMove = (each: unknown): boolean =>
    Array.isArray(each) && typeof each[0] === 'string' && typeof each[1] === 'string';
  return value === undefined || (Array.isArray(value) && value.every(isMove));
}

function decodeHead(line: string): { request: Head; bytes: number; environment?: number } {
  const fields = parseFields(line) ?? {};
  const { version, id, agent, event, bytes, pathOverrides, background, managed, resumes, environment } = fields;
  if (typeof version === 'number' && version > NEWEST_VERSION) {
    throw new Error('this window runs an older Countersign than the hook. Ask the person to reload the window.');
  }
  const named = typeof id === 'string' && isAgentId(agent) && typeof event === 'string';
  if (typeof version !== 'number' || !named || typeof bytes !== 'number' || !arePathOverrides(pathOverrides)) {
    throw new Error('the request is garbled.');
  }
  if (bytes > MAX_PAYLOAD_BYTES) throw new Error(TOO_LARGE);
  const { folder, interrupted } = objectAt(background);
  const forBackground = typeof folder === 'string' && { background: { folder, interrupted: interrupted === true } };
  const flags = { ...(managed === true && { managed }), ...(resumes === true && { resumes }) };
  const request = { id, agent, event, ...(pathOverrides && { pathOverrides }), ...flags, ...forBackground };
  return { request, bytes, ...(typeof environment === 'number' && { environment }) };
}

function decodeEnvironment(text: string): Record<string, string> {
  return Object.fromEntries(
    [...text.matchAll(/([^=\0]*)=([^\0]*)/g)].map(([, name = '', value = '']) => [name, value]),
  );
}

/** Takes a connection's chunks, and gives the request with the last of them. Throws for one that it cannot read. */
export function requestDecoder(): (chunk: Buffer) => ReceivedRequest | undefined {
  let chunks: Buffer[] = [];
  let size = 0;
  let head: ReturnType<typeof decodeHead> | undefined;
  return (chunk) => {
    chunks.push(chunk);
    size += chunk.length;
    if (!head) {
      const start = Buffer.concat(chunks);
      const end = start.subarray(0, MAX_HEAD_BYTES).indexOf('\n');
      if (end < 0 && size < MAX_HEAD_BYTES) return undefined;
      head = decodeHead(start.toString('utf8', 0, Math.max(end, 0)));
      chunks = [start.subarray(end + 1)];
      size -= end + 1;
    }
    if (size < head.bytes) return undefined;
    const { request, environment } = head;
    const body = Buffer.concat(chunks);
    chunks = [];
    const payload = parseFields(body.toString('utf8', environment));
    if (!payload) throw new Error('the payload is not a JSON object.');
    if (environment === undefined) return { ...request, payload };
    return { ...request, payload, env: decodeEnvironment(body.toString('utf8', 0, environment)) };
  };
}

export function encodeReply({ stdout, stderr, status }: HookReply): string {
  return `${JSON.stringify({ version: WIRE_VERSION, stdout, stderr, status })}\n`;
}

/** A refusal is left to the hook, which knows how each agent and event takes one. */
export function encodeShortcutReply({ stdout, stderr, status }: HookReply): string {
  return status === 0 && stderr === '' ? `=${stdout}\0` : '!';
}

export function decodeReply(line: string): HookReply | undefined {
  const { stdout, stderr, status } = parseFields(line) ?? {};
  const whole = typeof stdout === 'string' && typeof stderr === 'string' && (status === 0 || status === 2);
  return whole ? { stdout, stderr, status } : undefined;
}
