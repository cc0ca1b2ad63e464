import { isObject } from '../../common/objects';
import { DECISIONS, type Decision } from '../../policy/verdict';
import { hasOperator, type ForeignRule } from './foreign';

type Equivalent = Pick<ForeignRule, 'values' | 'whyNot' | 'guards'>;

const LISTS = { allow: 'allowedCommands', ask: 'askCommands', deny: 'deniedCommands' } as const;

function command(decision: Decision, rule: string): Equivalent {
  if (rule === '*') {
    return decision === 'allow'
      ? { whyNot: 'It would run every command without a card.' }
      : { values: { toolPermissions: { command: decision } } };
  }
  const pattern = rule.replace(/[: ]\*$/, '').trim();
  if (hasOperator(pattern) || /\*./.test(pattern)) {
    const guards = decision === 'allow' ? undefined : pattern.split(/[;&|<>`$*\n]/)[0];
    return { whyNot: 'A pattern has no operator, and a * only at its end.', guards };
  }
  if (decision === 'allow' && !rule.endsWith('*')) {
    return { whyNot: 'It allows one exact command, and a pattern would also cover added arguments.' };
  }
  return { values: { [LISTS[decision]]: [pattern] } };
}

/** Claude Code's paths: `//` is the root, `/` the settings' own place, and a bare name matches at any depth. */
function globOf(path: string, home: string): string {
  if (path.startsWith('//')) return path.slice(1);
  if (path.startsWith('/')) return home + path.slice(1);
  if (path.startsWith('./')) return path.slice(2);
  return /^(~|\*\*\/|\.\.\/)/.test(path) ? path : `**/${path}`;
}

function file(tool: string, decision: Decision, path: string, home: string): Equivalent {
  if (path.startsWith('!')) return { whyNot: 'It is an exception to another rule.' };
  const globs = [path === '*' ? '**' : globOf(path, home)];
  if (tool === 'Read') {
    if (decision === 'deny') return { values: { pathDeny: globs } };
    return { whyNot: decision === 'allow' ? 'Reading needs no permission here.' : 'No setting asks before one read.' };
  }
  if (decision === 'ask') return { values: { alwaysAskPaths: globs } };
  if (decision === 'allow') return { whyNot: 'Edits are allowed by the mode, not by path.' };
  return { whyNot: 'No setting denies only the writing of a path. See pathDeny and writeScope.' };
}

function equivalent(decision: Decision, rule: string, home: string): Equivalent {
  const [, tool = '', detail = '*'] = /^([\w*-]+)(?:\((.+)\))?$/s.exec(rule.trim()) ?? [];
  if (tool === 'Bash') return command(decision, detail.trim());
  if (['Read', 'Edit', 'Write'].includes(tool)) return file(tool, decision, detail.trim(), home);
  if (detail === '*' && /^(mcp__|Web(Fetch|Search)$)/.test(tool)) {
    const wholeServer = tool.split('__').length === 2 && !tool.endsWith('*');
    return { values: { toolPermissions: { [wholeServer ? `${tool}__*` : tool]: decision } } };
  }
  return { whyNot: 'No setting says the same.' };
}

/** The rules in Claude Code's `permissions`. `home` is what a path from `/` starts at, with a slash, or empty. */
export function claudeRules(permissions: unknown, home: string): ForeignRule[] {
  const listed = DECISIONS.flatMap((decision) => {
    const rules = isObject(permissions) ? permissions[decision] : undefined;
    return (Array.isArray(rules) ? rules : []).flatMap((rule) =>
      typeof rule === 'string' ? [{ decision, rule }] : [],
    );
  });
  return listed.map(({ decision, rule }) => {
    const text = `${decision} ${rule}`;
    const permits = decision === 'allow';
    // `WebFetch` allowed but for one denied domain must not come over as all of it allowed.
    const narrowed = listed.some((other) => other.decision !== 'allow' && other.rule.startsWith(`${rule}(`));
    if (permits && narrowed) return { text, permits, whyNot: 'Its exceptions cannot be carried with it.' };
    return { text, permits, ...equivalent(decision, rule, home) };
  });
}
