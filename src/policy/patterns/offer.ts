import { otherSpellings } from '../../shell/equivalent-commands';
import type { Analysis } from '../../shell/part';
import type { Action } from '../action';
import type { Context } from '../context';
import { decide } from '../decide';
import { modeOf } from '../mode';
import { below } from '../paths/path';
import type { Layer, Policy } from '../policy';
import type { Verdict } from '../verdict';
import { patternOf } from './pattern';
import { projectPaths, stemOf, type Words } from './stem';
import { runsAnything, widthWarning } from './width';

/** More than this are too many to review on a card. */
const MAX_PATTERNS = 8;
const MAX_WORD_LENGTH = 200;
/** Options whose value is written for people, such as a commit's message. */
const MESSAGE_FLAG = /^(-a?m|--(message|title|body|notes|description))$/;
const MESSAGE_FIELD = /^(--)?(message|title|body|notes|description)=/;

export function withPatterns(policy: Policy, patterns: readonly string[], layer: Layer): Policy {
  return { ...policy, allowedCommands: [...policy.allowedCommands, { value: patterns, layer }] };
}

function isOneOff(word: string, at: number, words: Words): boolean {
  if (word.length > MAX_WORD_LENGTH || /[\r\n]/.test(word)) return true;
  return word.includes(' ') && (MESSAGE_FIELD.test(word) || MESSAGE_FLAG.test(words[at - 1] ?? ''));
}

/** All the words, up to any one-off text. */
function narrowest(words: Words): string {
  const prose = words.findIndex(isOneOff);
  if (prose < 0) return patternOf(words);
  const start = patternOf(words.slice(0, prose));
  return prose < 2 || widthWarning(start) ? '' : start;
}

/** The script of `sed -i` is one edit, which will not be made again. */
function withoutEdit(words: Words): Words {
  const flag = words[0] === 'sed' ? words.findIndex((word) => /^(-[Enr]*i|--in-place)/.test(word)) : -1;
  return flag < 0 ? words : words.slice(0, flag + 1);
}

/** With paths from the workspace folder, so that a pattern also holds in a worktree and on another machine. */
function portable(words: Words, folder: string | undefined, { platform }: Context): Words {
  if (folder === undefined) return words;
  const windows = platform === 'win32';
  const slashed = (path: string): string => (windows ? path.replaceAll('\\', '/') : path);
  return words.map((word, at) => {
    const rest = below(slashed(folder), slashed(word), windows);
    return rest ? (at === 0 ? './' : '') + rest : word;
  });
}

/** Without options such as git's `-C`, which a pattern need not have. */
function withoutNeutralOptions(words: Words): Words {
  const spellings = otherSpellings(words, 0);
  return (words.includes('run') ? spellings.at(-1) : spellings[0]) ?? words;
}

/**
 * Up to two sets of patterns, each of which lets this very call run. The narrow set spells out the command. The broad
 * one has the stem of each part that has a stem, and is left out if a part is risky.
 */
export function offerPatterns(
  action: Action,
  verdict: Verdict,
  policy: Policy,
  context: Context,
  analysis?: Analysis,
): string[][] {
  if (action.kind !== 'command' || verdict.decision !== 'ask' || verdict.reasons.some(({ limit }) => limit)) return [];
  const asking = (verdict.parts ?? []).filter(({ decision }) => decision === 'ask');
  const isFit = (pattern: string): boolean => pattern !== '' && !runsAnything(pattern);
  const covers = (patterns: string[]): boolean =>
    patterns.length > 0 &&
    patterns.length <= MAX_PATTERNS &&
    patterns.every(isFit) &&
    decide(action, withPatterns(policy, patterns, 'user'), context, analysis).decision === 'allow';
  const patternsBy = (pattern: (words: Words) => string): string[] => [
    ...new Set(asking.map(({ words }) => pattern(words))),
  ];
  const { folder } = policy;

  // Literal matching also wants the words that parsed matching skips, such as `CI=1`.
  const written = action.command.trim();
  // Where edits need no card, a pattern for any edit by `sed` adds little to what an agent may do.
  const editsFreely = modeOf(policy, context) === 'autoEdits';
  const narrow = [
    patternsBy((words) => narrowest(portable(editsFreely ? withoutEdit(words) : words, folder, context))),
    patternsBy(narrowest),
    /[\r\n$]|\*$/.test(written) ? [] : [written],
  ].find(covers);
  if (asking.some(({ risky }) => risky)) return narrow ? [narrow] : [];

  const isInProject = projectPaths(folder, context.files);
  const stems = (spell: (words: Words) => Words): string[] =>
    patternsBy((words) => {
      const stem = stemOf(spell(words), isInProject);
      return stem ? patternOf(stem) : narrowest(words);
    });
  const broad = [
    stems((words) => portable(withoutNeutralOptions(words), folder, context)),
    stems((words) => words),
  ].find(covers);
  const isBroader = String(broad) !== String(narrow) && String(broad) !== String(patternsBy(narrowest));
  return [narrow, isBroader ? broad : undefined].filter((patterns) => patterns !== undefined);
}
