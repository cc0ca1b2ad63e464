import * as z from 'zod/mini';

const text = z.string();
const shown = { id: text, revision: z.int() };
const draft = {
  note: z.optional(text),
  /** The corrected command. */
  command: z.optional(text),
  /** The hunks to leave out, as indexes of a file and of a hunk in it. */
  skip: z.optional(z.array(z.tuple([z.int(), z.int()]))),
};
const target = z.enum(['user', 'workspace']);
const scope = z.enum(['session', 'user', 'workspace']);
const form = z.optional(z.enum(['exact', 'glob', 'regex']));
const layer = z.enum(['default', 'organisation', 'user', 'workspace', 'folder']);

function message<T extends string, S extends z.core.$ZodShape>(
  type: T,
  shape: S,
): z.ZodMiniObject<S & { type: z.ZodMiniLiteral<T> }> {
  return z.object({ ...shape, type: z.literal(type) });
}

/** The messages that the panel may send. */
export const panelMessage = z.discriminatedUnion('type', [
  message('ready', {}),
  message('allow', { ...shown, ...draft }),
  /** Runs a command outside the sandbox that Allow would confine. */
  message('allowOutside', { ...shown, ...draft }),
  /** What the person has changed on a card so far, so that the key bindings answer as its buttons would. */
  message('draft', { ...shown, ...draft }),
  /** The first card, if it is in view. */
  message('onScreen', { id: z.optional(text) }),
  /** Asks for the estimates of the card's offer. */
  message('openOffer', { id: text }),
  /** `choice` is the id of one in the card's offer. */
  message('allowChoice', { ...shown, choice: text, target: scope }),
  /** Allows a command with the patterns that the person typed. */
  message('allowPatterns', { ...shown, patterns: z.array(text), target: scope }),
  message('deny', { ...shown, note: z.optional(text) }),
  message('answerAll', { cards: z.array(z.object(shown)), decision: z.enum(['allow', 'deny']) }),
  /** Opens the diff editor, where the proposed text can also be changed. */
  message('review', { id: text }),
  message('useParsed', { id: text }),
  message('resume', { session: text }),
  message('stop', { session: text }),
  message('approvePlan', { session: text }),
  message('revokePlan', { session: text }),
  message('revoke', { session: text, grant: text }),
  message('autoApproveOff', {}),
  /** With `card`, the patterns must cover that card's command. */
  message('previewPatterns', { key: text, patterns: z.array(text), card: z.optional(text) }),
  message('addPattern', { patterns: z.array(text), target }),
  message('addSuggestion', { id: text, target }),
  message('removePattern', { pattern: text, form, layer }),
  message('openSetting', { setting: text, layer: z.optional(layer) }),
  message('consent', { ids: z.array(text), accept: z.boolean() }),
  message('fix', { id: text }),
  message('connect', {}),
  /** Tries the sandbox again. */
  message('checkSandbox', {}),
  message('undo', { id: text }),
  message('undoRun', { run: text }),
]);

export type PanelMessage = z.infer<typeof panelMessage>;
