import { getOrSet } from '../../common/collections';
import { namesSameProgram, otherSpellings } from '../../shell/equivalent-commands';
import { type Dialect, hidesCommand, isWrite, type Part, type Risk } from '../../shell/part';
import { isComputed } from '../../shell/word';
import { formsOf } from './paths';
import type { Context, Grant } from '../context';
import { editPermission } from '../mode';
import { type CommandEntry, FORM_NAMES } from '../patterns/entry';
import { pathSpellings, staysBelow } from '../patterns/path-spellings';
import {
  asCommand,
  expansionsOf,
  type Pattern,
  patternList,
  patternsCovering,
  writtenWords,
} from '../patterns/pattern';
import { leavesOpen, wholeCovering } from '../patterns/whole-part';
import type { Layer, PerLayer, Policy } from '../policy';
import { shorten, reasonFor, settingOf } from '../reason';
import type { PathResolver } from '../paths/resolver';
import { OUTSIDE_VARIABLE } from '../confined/needs';
import type { Reason } from '../verdict';

/** How one part's permission is judged. */
export interface PermissionOptions {
  readonly policy: Policy;
  readonly dialect: Dialect;
  /** Patterns match from the first word, and cover whatever that runs. */
  readonly literal: boolean;
  /** Only the policy's patterns count, and no match is remembered. */
  readonly withoutGrants?: true;
}

interface Match {
  readonly pattern: Pattern;
  /** Undefined for a grant. */
  readonly layer: Layer | undefined;
}

/** What lets a part run without a card, or each thing that makes it ask. */
export function partPermission(part: Part, options: PermissionOptions, resolver: PathResolver): Reason[] {
  const reasons: Reason[] = [];
  for (const doubt of part.doubts) if (!hidesCommand(doubt)) reasons.push(reasonFor(doubt.rule, doubt.message));
  if (reasons.length === 0 || !part.needsNoPattern) reasons.push(programPermission(part, options, resolver));
  for (const file of part.files) {
    // A file that is only listed needs no lookup.
    if (file.how === 'name' && file.cwd !== null && !isComputed(file.path)) continue;
    const forms = formsOf(file, resolver);
    if (forms.length === 0) {
      reasons.push(reasonFor('unresolved-path', 'It uses a path that is not known until it runs.', { limit: false }));
    } else if (file.redirect && isWrite(file)) {
      const edit = editPermission(forms, 'write', undefined, resolver);
      const writes = `It writes ${resolver.show(forms[0]?.path ?? '')}.`;
      reasons.push({
        ...edit,
        rule: 'redirect',
        message: edit.rule === 'outside-workspace' ? edit.message : `${writes} ${edit.message}`,
      });
    } else if (isWrite(file)) {
      const outside = forms.find((form) => !resolver.isInside(form));
      if (outside)
        reasons.push(
          reasonFor('outside-workspace', `It writes ${resolver.show(outside.path)}, outside the workspace.`),
        );
    }
  }
  if (part.readOnly || part.needsNoPattern) return reasons;
  for (const folder of [part.cwd, ...part.folders]) {
    const forms = folder === null ? [] : resolver.writtenAndReal(folder, null);
    if (folder === null || forms.length === 0) {
      reasons.push(reasonFor('outside-workspace', 'The folder where it runs is not known.'));
    } else if (!forms.every((form) => resolver.isInside(form))) {
      reasons.push(reasonFor('outside-workspace', `It runs in ${resolver.show(folder)}, outside the workspace.`));
    }
  }
  return reasons;
}

function programPermission(part: Part, options: PermissionOptions, resolver: PathResolver): Reason {
  const { policy, literal } = options;
  if (part.needsNoPattern && (part.invocations.length === 0 || !literal)) return reasonFor('no-program');
  const own = matchesOf(part, options, resolver, part.risks.length === 0);
  const matches = part.parent ? own.concat(inherited(part, options, resolver)) : own;
  const riskMissingFromPattern = ({ pattern }: Match): Risk | undefined => {
    const named = asCommand(pattern, options.dialect)?.risks ?? [];
    return part.risks.find(({ id }) => !named.some((risk) => risk.id === id));
  };
  const match =
    part.risks.length === 0
      ? matches[0]
      : matches.find((each) => !riskMissingFromPattern(each) || spellsParent(each, part));
  if (match?.layer) {
    const { form, text, why } = match.pattern;
    const message = `The ${FORM_NAMES[form]} "${text}" covers this.`;
    return reasonFor('pattern', message, { setting: 'allowedCommands', layer: match.layer, why });
  }
  if (match) return reasonFor('grant', `"${match.pattern.text}" is allowed for this session.`);
  if (part.readOnly && policy.allowReadOnlyCommands.value) {
    return reasonFor('read-only', settingOf(policy, 'allowReadOnlyCommands'));
  }
  const risk = (matches[0] && part.risks.length > 1 ? riskMissingFromPattern(matches[0]) : undefined) ?? part.risks[0];
  if (risk) {
    const aside = matches[0]?.pattern.form === 'regex' ? ' A regular expression cannot.' : '';
    const message = `"${shorten(risk.id)}" ${risk.why}, so a pattern must include it to cover this.${aside}`;
    return reasonFor('risky', message, { setting: 'allowedCommands' });
  }
  const variable = /^(?:\$env:)?(\w+)=/.exec(part.written[part.patternStart] ?? '')?.[1];
  const why =
    variable === undefined || variable === OUTSIDE_VARIABLE
      ? ''
      : ` It sets "${shorten(variable)}", which can change what a program does.`;
  return reasonFor('no-pattern', `No pattern covers this.${why}`, { setting: 'allowedCommands' });
}

/** Whether these patterns cover the part's program, as they would in `allowedCommands`. Grants do not count. */
export function isCoveredBy(patterns: PerLayer<readonly CommandEntry[]>, part: Part, resolver: PathResolver): boolean {
  if (patterns.length === 0) return false;
  const allowReadOnlyCommands = { value: false, layer: 'default' } as const;
  const policy = { ...resolver.policy, allowedCommands: patterns, allowReadOnlyCommands };
  const options = { policy, dialect: 'bash', literal: false, withoutGrants: true } as const;
  return programPermission(part, options, resolver).rule === 'pattern';
}

const granted = new WeakMap<Grant, readonly string[]>();

/** A list for each granted pattern. It is the same list each time, because what is parsed from it is cached by it. */
function grantedLists(grants: Context['grants'] = []): (readonly string[])[] {
  return grants.flatMap((grant) => (grant.type === 'command' ? [getOrSet(granted, grant, () => [grant.pattern])] : []));
}

/** `expand` gives what the word at an index becomes when the command runs. */
function covering(
  words: readonly string[],
  { allowedCommands }: Policy,
  grants: Context['grants'],
  expand = (index: number): readonly string[] => words.slice(index, index + 1),
): Match[] {
  const matches: Match[] = [];
  const add = (entries: readonly CommandEntry[], layer?: Layer): void => {
    for (const pattern of patternsCovering(entries, words)) {
      const { prefix } = pattern;
      if (!prefix || expand(pattern.words.length).every((word) => staysBelow(prefix, word)))
        matches.push({ pattern, layer });
    }
  };
  for (const { value, layer } of allowedCommands) add(value, layer);
  if (grants) for (const list of grantedLists(grants)) add(list);
  return matches;
}

/** A PowerShell command's words, with its program as each pattern that names it does. */
function windowsSpellings(
  [program = '', ...rest]: readonly string[],
  policy: Policy,
  grants: Context['grants'],
): string[][] {
  const lists = [...policy.allowedCommands.map(({ value }) => value), ...grantedLists(grants)];
  const names = new Set(lists.flatMap((list) => [...patternList(list).byProgram.keys()]));
  return [...names].flatMap((name) =>
    name !== undefined && name !== program && namesSameProgram(name, program)
      ? [[name, ...rest], ...otherSpellings([name, ...rest], 0)]
      : [],
  );
}

/** With `needsOne`, it may leave out all matches but the first. */
function matchesOf(part: Part, options: PermissionOptions, resolver: PathResolver, needsOne = false): Match[] {
  const { policy, literal } = options;
  const grants = options.withoutGrants ? undefined : resolver.context.grants;
  const asWritten = (start: number): Match[] => {
    const matches = covering(writtenWords(part, start), policy, grants, (index) => expansionsOf(part, start, index));
    for (const { value, layer } of policy.allowedCommands)
      for (const pattern of wholeCovering(patternList(value).whole, part, start)) matches.push({ pattern, layer });
    return matches;
  };
  const asSpelled = (words: readonly string[]): Match[] => covering(words, policy, grants);
  if (literal) return asWritten(0);
  const from = (start: number): Match[] => {
    const matches = asWritten(start);
    if (needsOne && matches.length > 0 && part.wrapped.length === 0) return matches;
    for (const words of otherSpellings(part.words, start)) matches.push(...asSpelled(words));
    if (options.dialect === 'powershell') {
      for (const words of windowsSpellings(part.words.slice(start), policy, grants)) matches.push(...asSpelled(words));
    }
    const isCovered =
      part.risks.length === 0 && (matches.length > 0 || (part.readOnly && policy.allowReadOnlyCommands.value));
    if (!isCovered) for (const words of pathSpellings(part, start, resolver)) matches.push(...asSpelled(words));
    return matches;
  };
  if (part.patternStart === 0 && part.wrapped.length === 0) return from(0);
  // A pattern that stops at a wrapper leaves what that runs to another pattern.
  const inner = new Map<number, Match[]>();
  const through = (start: number): Match[] => {
    const matches = from(start).flatMap((match) => {
      const next = firstLeftOpen(match.pattern, part, start);
      return next === undefined ? [match] : (inner.get(next) ?? []);
    });
    return [...new Set(matches)];
  };
  for (const at of part.wrapped.toReversed()) inner.set(at, through(at));
  return part.patternStart === 0 ? through(0) : [...through(part.patternStart), ...through(0)];
}

/** The index of the first wrapped command that an entry, matched from `start`, does not spell out. */
function firstLeftOpen(pattern: Pattern, part: Part, start: number): number | undefined {
  if (pattern.form === 'exact' || pattern.text === '*') return undefined;
  if (pattern.form !== 'pattern') {
    const commands = [part.patternStart, ...part.wrapped];
    return commands.find((at) => at > start && at < part.words.length && leavesOpen(pattern, part, start, at));
  }
  const end = start + pattern.words.length + (pattern.prefix ? 1 : 0);
  return part.wrapped.find((at) => at >= end);
}

/** Whether the pattern has the whole of a script in a string, this part included. */
function spellsParent({ pattern: { words } }: Match, { parent, text }: Part): boolean {
  return (
    parent !== undefined && words.length >= parent.words.length - parent.patternStart && words.join(' ').includes(text)
  );
}

const ofParents = { literal: new WeakMap<Part, Match[]>(), parsed: new WeakMap<Part, Match[]>() };

/** A pattern for `sh -c SCRIPT` also covers the script's parts, if it includes the script or matches literally. */
function inherited(part: Part, options: PermissionOptions, resolver: PathResolver): Match[] {
  const { parent } = part;
  if (!parent) return [];
  const find = (): Match[] => matchesOf(parent, options, resolver).concat(inherited(parent, options, resolver));
  const known = ofParents[options.literal ? 'literal' : 'parsed'];
  const matches = options.withoutGrants ? find() : getOrSet(known, parent, find);
  return matches.filter((match) => {
    const { form } = match.pattern;
    return form !== 'glob' && form !== 'regex' && (options.literal || spellsParent(match, part));
  });
}
