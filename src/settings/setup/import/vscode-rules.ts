// Translates VS Code's `chat.tools.terminal.autoApprove`, where `false` means that a command always asks.
import { isObject, objectAt } from '../../../common/collections';
import { attempt } from '../../../common/errors';
import { escapeRegex } from '../../../common/text';
import { matchesRegex, regexProblem } from '../../../policy/patterns/regex';
import { regexStarts } from '../../../policy/patterns/regex-starts';
import { fromCommandText, SEVERAL_COMMANDS } from './command-text';
import { asCommands, type ImportedRule, type Translation } from './rule';

/** An expression for one command and nothing else, as VS Code writes it for "Allow Exact Command Line". */
const ONE_COMMAND = /^\^((?:\\\W|[^\\.*+?()[\]{}|^$])+)\$$/;
const CLASS = /\[(?:\\.|[^\]\\])*\]/g;
/** RE2 would read these, but as something else than JavaScript does. */
const READ_DIFFERENTLY = /(?:^|[^\\])(?:\\\\)*\\[AzQaCpP]|\[\[:|\[\^?\]/;

const ignored = (why: string): Translation => ({
  about: 'command',
  starts: [],
  whyNot: `VS Code ignores it too: ${why}.`,
});

function fromExpression(source: string, flags: string, permits: boolean, isLine: boolean): Translation {
  const decision = permits ? 'allow' : 'ask';
  if (source === '.*') return asCommands(decision, '*');
  // Compiling takes no long time; only matching can. An older Node lacks `(?i:…)`.
  if (!attempt(() => new RegExp(source.replace(/\(\?[ims-]+:/g, '(?:')))) return ignored('it is no regular expression');
  const command = ONE_COMMAND.exec(source)?.[1]?.replace(/\\(.)/gs, '$1');
  if (permits && command) return fromCommandText(decision, { form: 'exact', text: command });

  const kept = flags.replace(/[^ims]/g, '');
  const regex = (kept && `(?${kept})`) + (flags.includes('y') ? `^(?:${source})` : source);
  const left = (whyNot: string): Translation => ({ about: 'command', whyNot, starts: regexStarts(regex) });
  const problem = READ_DIFFERENTLY.test(source) ? 'RE2 reads it differently' : regexProblem(regex);
  if (problem) return left(`Countersign cannot run this regular expression: ${problem}.`);
  if (matchesRegex(regex, '')) return ignored('it matches an empty command');
  // A class, as in `[^;&|]*`, keeps operators out of an allow rule.
  const plain = permits ? source.replace(CLASS, '') : source;
  if (isLine && /\\\||\[[^\]]*\||[;&]|\\n/.test(plain)) return left(SEVERAL_COMMANDS);
  if (permits && plain.includes("'") && !plain.includes('"')) return left('It depends on which quotes a command has.');
  return asCommands(decision, { regex });
}

/** VS Code ends a match at any word boundary, so `npm run db` also matches `npm run db:drop`. */
function fromPlainText(key: string, permits: boolean): Translation {
  if (key.startsWith('^') || /^\S*\*|^[\s;&|]|\*$/.test(key))
    return ignored('without slashes around it, it is plain text');
  const text = key.trim();
  if (!permits) {
    if (!/^\S*\w$/.test(text)) return fromCommandText('ask', { form: 'pattern', text: `${text}*` });
    return { ...fromCommandText('ask', { form: 'pattern', text }), alsoAsks: [`${text}-*`, `${text}.*`] };
  }
  const asPattern = fromCommandText('allow', { form: 'pattern', text });
  // A pattern ends with a whole word, which is too little for a folder or for the start of scripts' names.
  if (!asPattern.values || !/\W$| run \S+$/.test(key)) return asPattern;
  const source = escapeRegex(key);
  return asCommands('allow', {
    regex: `^${/^[^\s/]+\//.test(key) && !key.startsWith('./') ? '(\\./)?' : ''}${source}\\b`,
  });
}

export function vscodeRules(setting: unknown): ImportedRule[] {
  return Object.entries(objectAt(setting)).flatMap(([key, value]): ImportedRule[] => {
    const permits = isObject(value) ? value.approve : value;
    if (typeof permits !== 'boolean' || !key.trim()) return [];
    const [, source, flags = ''] = /^\/(.+)\/([dgimsuvy]*)$/.exec(key) ?? [];
    const isLine = isObject(value) && value.matchCommandLine === true;
    const translation =
      source === undefined ? fromPlainText(key, permits) : fromExpression(source, flags, permits, isLine);
    return [{ text: `${JSON.stringify(key)}: ${String(permits)}`, permits, ...translation }];
  });
}
