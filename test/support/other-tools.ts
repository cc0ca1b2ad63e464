// What Claude Code and VS Code decide for one simple command, as their documentation describes it.
import type { Decision } from '../../src/policy/verdict';

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

function matchesClaudeRule(rule: string, command: string): boolean {
  const detail = rule === 'Bash' ? '*' : /^Bash\((.*)\)$/s.exec(rule)?.[1];
  if (detail === undefined) return false;
  const prefix = /^(.+):\*$/s.exec(detail)?.[1];
  if (prefix !== undefined) return `${command} `.startsWith(/[/:]$/.test(prefix) ? prefix : `${prefix} `);
  if (/^[^*]+ \*$/.test(detail) && command === detail.slice(0, -2)) return true;
  return new RegExp(`^${detail.split('*').map(escaped).join('.*')}$`, 's').test(command);
}

/** Undefined if no rule matches. */
export function claudeDecides(permissions: Partial<Record<Decision, string[]>>, command: string): Decision | undefined {
  return (['deny', 'ask', 'allow'] as const).find((list) =>
    permissions[list]?.some((rule) => matchesClaudeRule(rule, command)),
  );
}

function expressionOf(key: string): RegExp {
  const [, source, flags] = /^\/(.+)\/([a-z]*)$/.exec(key) ?? [];
  if (source === undefined) return new RegExp(`^${key.includes('/') ? '(\\./)?' : ''}${escaped(key)}\\b`);
  return new RegExp(source.replaceAll('(?-i:', '(?:'), flags);
}

/** Undefined if no rule matches. */
export function vscodeDecides(setting: Record<string, unknown>, command: string): Decision | undefined {
  const values = Object.entries(setting)
    .filter(([key]) => expressionOf(key).test(command))
    .map(([, value]) => (value as { approve?: boolean }).approve ?? value);
  return values.includes(false) ? 'ask' : values.includes(true) ? 'allow' : undefined;
}
