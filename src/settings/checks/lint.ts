// Finds what is wrong in a settings file, and where.
import { resolve } from 'node:path';
import type { Node } from 'jsonc-parser';
import { isObject } from '../../common/collections';
import type { Context } from '../../policy/context';
import { decideLimits } from '../../policy/decide';
import { parseHostEntry } from '../../policy/hosts';
import { baseOf, compile } from '../../policy/paths/globs';
import { isDeniedPath, isReadOnlyPath } from '../../policy/paths/denied';
import { hasQuotedStar } from '../../policy/patterns/pattern';
import { PathResolver } from '../../policy/paths/resolver';
import type { Layer, Policy, SettingName } from '../../policy/policy';
import type { Reason } from '../../policy/verdict';
import { nodeAt, type Written, type SettingsFile } from '../files/written';
import type { SettingsSource } from '../layers/resolve';
import { commandEntry } from '../schema/command-entry';
import { isSingle, SECTION, SETTING_NAMES } from '../schema/declarations';
import { entriesOf, isList, settingEntryOf } from '../schema/entries';
import { PREFERENCES } from '../schema/preferences';
import type { ValuePath } from '../schema/shapes';
import { MAX_PROBLEMS, quote, wrongPreferences, KNOWN_NAMES, type Problem } from '../schema/values';
import { warningFor } from './wide-permissions';

/** The layer that is checked, and the policy that it is part of. */
interface LintContext {
  readonly layer: Layer;
  readonly policy: Policy;
  readonly context: Context;
}

/** `key` is the entry's key in an object, or its form in a list of commands. A plain pattern has ''. */
type Check = (value: string, linted: LintContext, key: string) => string | undefined;

/** Patterns in the syntax of other tools, and others that no real command matches. */
const NEVER_MATCHES: readonly (readonly [RegExp, string])[] = [
  [/^\w+\(.*\)$/, 'Write the command alone, without a tool name and brackets.'],
  [/^\^|^\/.*[\\^$|(].*\/[a-z]*$/, 'Write a regular expression as { "regex": "…" }.'],
  [/^[^'"]*(\s[;&|]|[;&|]\s|&&|\n)/, 'Each part of a command is matched by itself, so give each part its own pattern.'],
  [/[^\P{C}\t]/u, 'It holds an invisible character; type it again.'],
  [/^\S+:\*$/, 'Leave out ":*": a pattern already covers added arguments.'],
];

const unmatchable: Check = (pattern, _, form) => {
  if (form === 'regex') {
    if (/^\/.*\/[a-z]?$/.test(pattern) && /^\/\^|[\\$|(]/.test(pattern))
      return 'Write the expression without slashes around it. (?i) at its start ignores letter case.';
    // In JSON, "\b" is a backspace.
    return /[^\P{C}\t]/u.test(pattern) ? 'It holds an invisible character. Write \\b as \\\\b in JSON.' : undefined;
  }
  const advice = NEVER_MATCHES.find(([syntax]) => syntax.test(pattern))?.[1];
  if (advice) return `This pattern can never match. ${advice}`;
  if (form !== '' || !/(^|\s)\.?\*+\s/.test(pattern)) return undefined;
  return 'Only a final * stands for any text. This one matches a real *, unless you write { "glob": "…" }.';
};

function limitOn(pattern: string, { policy, context }: LintContext, form: string): Reason | undefined {
  if (form === 'glob' || form === 'regex') return undefined;
  const limit = (command: string): Reason | undefined => {
    // Ignores plan mode, which ends with an approval, and most asks, since the start of a command need not parse.
    const { reasons } = decideLimits({ kind: 'command', command }, policy, { ...context, planApproved: true });
    return reasons.find(({ decision, setting }) => decision === 'deny' || setting === 'askCommands');
  };
  if (form === 'exact') return limit(pattern);
  // A restriction on one exact command leaves the rest of a pattern in force.
  const start = pattern.replace(/\*$/, '');
  const found = limit(start);
  return found && limit(`${start} more`) && found;
}

const overridden = (reason: Reason | undefined): string | undefined =>
  reason && `Another rule overrides this${reason.setting ? ` (${SECTION}.${reason.setting})` : ''}: ${reason.message}`;

const unmatchableGlob: Check = (glob) => {
  if (/^!?(\$\{|\$HOME|%\w+%)/.test(glob))
    return 'Variables are not filled in. Start at the workspace folder or at ~/.';
  return /^!?(\^|.*[^*]\$$)/.test(glob) ? 'This can never match: it is a glob, not a regular expression.' : undefined;
};

/** The one path that a glob names, or the folder whose contents it names. */
function plainPath(glob: string, { policy: { folder } }: LintContext): string | undefined {
  const path = glob.replace(/\/\*\*$/, '');
  return folder === undefined || /^~|[*?[{]/.test(path) ? undefined : resolve(folder, path);
}

const stillDenied: Check = (glob, linted) => {
  const { policy, context } = linted;
  const path = plainPath(glob, linted);
  if (path === undefined || !isDeniedPath(path, policy, context)) return undefined;
  return `Another rule overrides this: ${SECTION}.pathDeny still covers the path.`;
};

const stillReadOnly: Check = (glob, linted) => {
  const path = plainPath(glob, linted);
  const isReadOnly = path !== undefined && isReadOnlyPath(path, linted.policy, linted.context);
  return isReadOnly ? `Another rule overrides this: ${SECTION}.readOnlyPaths covers the path.` : undefined;
};

/** User settings also apply in other workspaces, where the glob may be inside. */
const outsideWorkspace: Check = (glob, { layer, policy, context }) => {
  const resolver = new PathResolver(policy, context);
  const bases = compile(glob).flatMap((each) => baseOf(each, resolver.folder, resolver) ?? []);
  const isOutside = (base: string): boolean => !resolver.ownerOf(base) && !resolver.isIn(base, resolver.folder ?? base);
  return layer !== 'user' && bases.some(isOutside) ? 'This does nothing: it is outside the workspace.' : undefined;
};

const outsideForUserOnly: Check = (folder, { layer, policy, context }) => {
  const resolver = new PathResolver(policy, context);
  const inside = resolver.writtenAndReal(resolver.expandHome(folder), resolver.folder).every(({ owner }) => owner);
  return layer === 'user' || inside ? undefined : 'Only user settings can approve a folder outside the workspace.';
};

const deniedHost: Check = (entry, { policy, context }) => {
  const pattern = parseHostEntry(entry);
  if (!pattern) return undefined;
  // A name and a port that no list has stand for all of them.
  const connection = { host: pattern.subdomains ? `_.${pattern.host}` : pattern.host, port: pattern.port ?? 0 };
  const { reasons } = decideLimits({ kind: 'network', connection }, policy, context);
  const setting = reasons.find(({ decision }) => decision === 'deny')?.setting;
  return setting && `Another rule overrides this: ${SECTION}.${setting} denies the host.`;
};

const CHECKS: Partial<Record<SettingName, readonly Check[]>> = {
  allowedCommands: [
    unmatchable,
    (...entry) => overridden(limitOn(...entry)),
    (pattern, _, form) => warningFor('allowedCommands', pattern, form),
    (glob, _, form) =>
      form === 'glob' && hasQuotedStar(glob)
        ? 'Even in quotes, a * stands for any text, also for more arguments.'
        : undefined,
  ],
  askCommands: [
    unmatchable,
    (...entry) => {
      const reason = limitOn(...entry);
      return reason?.decision === 'deny' ? overridden(reason) : undefined;
    },
  ],
  deniedCommands: [unmatchable],
  allowedEdits: [unmatchableGlob, outsideWorkspace, stillDenied, stillReadOnly],
  readOnlyPaths: [unmatchableGlob],
  writeScope: [unmatchableGlob, stillDenied],
  pathAllow: [
    unmatchableGlob,
    stillDenied,
    (_, { policy }) =>
      policy.pathMode.value === 'permissive' ? `This is ignored while ${SECTION}.pathMode is "permissive".` : undefined,
  ],
  pathDeny: [
    unmatchableGlob,
    (glob) => warningFor('pathDeny', glob),
    (glob, linted) => (glob.startsWith('!') ? stillDenied(glob.slice(1), linted, '') : undefined),
  ],
  alwaysAskPaths: [unmatchableGlob],
  toolPermissions: [
    (decision, { policy }, key) => {
      const setting = ({ command: 'shellPolicy', network: 'networkPolicy', mcp: 'mcpPolicy' } as const)[
        key.replace(/^mcp_.*/, 'mcp')
      ];
      const denied = decision !== 'deny' && typeof setting === 'string' && policy[setting].value === 'denied';
      return denied ? `Another rule overrides this: ${SECTION}.${setting} is "denied".` : undefined;
    },
    (decision, _, key) => warningFor('toolPermissions', decision, key),
  ],
  agentFolders: [outsideForUserOnly],
  allowSandboxedCommands: [
    (allowed, { policy }) =>
      allowed === 'true' && !policy.sandbox.value ? `This does nothing while ${SECTION}.sandbox is off.` : undefined,
  ],
  unsandboxedCommands: [unmatchable, (pattern, _, form) => warningFor('unsandboxedCommands', pattern, form)],
  sandboxWritable: [unmatchableGlob, outsideForUserOnly, (folder) => warningFor('sandboxWritable', folder)],
  allowedHosts: [deniedHost, (entry) => warningFor('allowedHosts', entry)],
  approvalMode: [
    (mode, { policy }) =>
      mode === 'autoAll' && !policy.allowAutoApprove.value
        ? `This acts as "autoEdits", because ${SECTION}.allowAutoApprove is false.`
        : undefined,
  ],
  allowAutoApprove: [
    (allowed, { policy: { allowAutoApprove } }) =>
      allowed === 'true' && !allowAutoApprove.value
        ? `Another rule overrides this: it is false in the ${allowAutoApprove.layer} settings.`
        : undefined,
  ],
};

/** Finds an entry in the raw settings, which may differ by spaces, backslashes and wrong entries. */
export function pathOfEntry({ raw }: Written, name: SettingName, value: unknown, key?: string): ValuePath {
  const plain = (text: unknown): string => (typeof text === 'string' ? text.trim().replaceAll('\\', '/') : '');
  const whole = raw[name];
  const rawKey = isObject(whole) && Object.keys(whole).find((each) => each.trim().toLowerCase() === key?.toLowerCase());
  const list = rawKey ? whole[rawKey] : whole;
  const isEntry = (item: unknown): boolean => {
    const read = isList(name) ? commandEntry.read(item, () => undefined) : undefined;
    const entry = read === undefined ? { key, value: item } : settingEntryOf(read);
    return entry.key === key && plain(entry.value) === plain(value);
  };
  const index = Array.isArray(list) ? list.findIndex(isEntry) : -1;
  return [name, ...(rawKey ? [rawKey] : []), ...(index < 0 ? [] : [index])];
}

/** Rules that are well formed but do not do what they seem to. Each gets its first finding only. */
function lint(written: Written, linted: LintContext): Problem[] {
  const { raw, values } = written;
  const found: (readonly [ValuePath, string])[] = [];
  for (const name of SETTING_NAMES) {
    const single = isSingle(name) && name in values ? [{ key: undefined, value: String(values[name]) }] : [];
    for (const { key, value } of [...single, ...entriesOf(values, name)]) {
      const message = CHECKS[name]?.map((check) => check(value, linted, key ?? '')).find(Boolean);
      if (message && found.length < MAX_PROBLEMS) found.push([pathOfEntry(written, name, value, key), message]);
    }
    for (const [index, item] of Array.isArray(raw[name]) ? raw[name].entries() : []) {
      if (typeof item === 'string' && !item.trim()) found.push([[name, index], `${quote(item)} can never match.`]);
    }
  }
  if (linted.layer === 'user') {
    for (const { path, message } of wrongPreferences(raw))
      if (!written.problems.some((known) => known.message === message)) found.push([path, message]);
  } else {
    for (const name of Object.keys(PREFERENCES))
      if (name in raw) found.push([[name], `${SECTION}.${name} is read from user settings only.`]);
  }
  return found.map(([path, message]) => ({ severity: 'warning', path, message }));
}

/** A problem at its place in a file. */
export interface Finding extends Pick<Problem, 'severity' | 'message'> {
  readonly offset: number;
  readonly length: number;
}

/** What to mark for a value: itself, or its key if the value is a list or an object, or the key is what is wrong. */
export function markOf(file: SettingsFile, path: Problem['path']): Node | undefined {
  const node = nodeAt(file, path);
  const byKey = node?.children !== undefined || !KNOWN_NAMES.includes(String(path[0]));
  return byKey && node?.parent?.type === 'property' ? node.parent.children?.[0] : node;
}

/** All that is wrong in a source's file, except failing examples. `policy` is the one that it is part of. */
export function findingsIn({ written, layer }: SettingsSource, policy: Policy, context: Context): Finding[] {
  const { file } = written;
  if (!file) return [];
  if (file.broken) {
    const message = `This file permits nothing until it is fixed: ${file.broken.message}.`;
    return [{ offset: file.broken.offset, length: 1, severity: 'error', message }];
  }
  return locate(file, [...written.problems, ...lint(written, { layer, policy, context })]);
}

/** Gives each problem its place in the file. */
export function locate(file: SettingsFile, problems: readonly Problem[]): Finding[] {
  return problems.flatMap(({ path, severity, message, node = markOf(file, path) }) =>
    node ? [{ offset: node.offset, length: node.length, severity, message }] : [],
  );
}
