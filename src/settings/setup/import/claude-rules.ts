// Translates Claude Code's `permissions`.
import { objectAt } from '../../../common/collections';
import { escapeRegex } from '../../../common/text';
import { EDIT_KINDS } from '../../../policy/action';
import { parseHostEntry } from '../../../policy/hosts';
import { DECISIONS, type Decision } from '../../../policy/verdict';
import { fromCommandText } from './command-text';
import { asCommands, type ImportedRule, type Translation } from './rule';

const NO_SETTING = 'No setting says the same.';

/** What these do needs no permission here. */
const FREE_TOOLS = ['Read', 'Glob', 'Grep', 'LS', 'LSP', 'NotebookRead', 'Skill', 'TodoWrite', 'ToolSearch'];

/** Names a parameter of a shell tool, and no command. `timeout:*` is also the program of that name. */
const SHELL_PARAMETER = /^(?:(?:run_in_background|dangerouslyDisableSandbox|description)\s*:|timeout\s*:\s*\d)/;

function asTools(about: Translation['about'], decision: Decision, ...keys: string[]): Translation {
  return { about, values: { toolPermissions: Object.fromEntries(keys.map((key) => [key, decision])) } };
}

/** `text:*` and `text *` are the text with any arguments. Any other `*` is any text, and with none the rule is exact. */
function fromBashRule(decision: Decision, rule: string): Translation {
  if (rule === '*') return decision === 'allow' ? asCommands(decision, '*') : asTools('command', decision, 'command');
  const [, prefix] = /^(.+):\*$/s.exec(rule) ?? [];
  if (prefix !== undefined) {
    const text = prefix.trim();
    // Before `:*` a star is only a star, but a restriction was surely meant to be wider.
    if (text.includes('*') && decision !== 'allow') return fromBashRule(decision, text.replace(/\*?$/, '*'));
    if (text.endsWith('*'))
      return { about: 'command', whyNot: 'Before :* a star is only a star, so it matches nothing.' };
    // A folder, or the start of a script's name, goes on within the word.
    return fromCommandText(decision, { form: 'pattern', text: /\S[/:]$/.test(text) ? `${text}*` : text });
  }
  const stars = rule.match(/(?<!\\)\*/g)?.length ?? 0;
  if (stars === 0) return fromCommandText(decision, { form: 'exact', text: rule });
  if (rule.includes('\\*') && decision === 'allow') return { about: 'command', whyNot: 'A glob cannot hold a real *.' };
  const isPattern = stars === 1 && /(?<!\\)\*$/.test(rule);
  return fromCommandText(
    decision,
    isPattern ? { form: 'pattern', text: rule.replace(/ \*$/, '') } : { form: 'glob', text: rule },
  );
}

/** PowerShell ignores letter case, and a glob does not. */
function fromPowerShellRule(decision: Decision, rule: string): Translation {
  if (rule === '*')
    return decision === 'allow' ? { about: 'command', whyNot: NO_SETTING } : asTools('command', decision, 'PowerShell');
  const asBash = fromBashRule(decision, rule);
  const [entry] = asBash.values?.askCommands ?? asBash.values?.deniedCommands ?? [];
  if (typeof entry !== 'object' || !('glob' in entry)) return asBash;
  const source = entry.glob.split('*').map(escapeRegex).join('.*');
  return asCommands(decision, { regex: `(?i)^${source}$` });
}

/** `//` is the root, `/` the settings' own place, and a bare name matches at any depth, as in .gitignore. */
function globOf(path: string, base: string, restricts: boolean): string {
  if (path === '*' || path === '**') return '**';
  // What matches a folder also covers its contents.
  const glob = restricts ? path.replace(/\/\*$/, '/**').replace(/[^*.]\*$/, '$&{,/**}') : path;
  // On Windows, `//c/` is the drive C.
  if (process.platform === 'win32' && /^\/\/[a-z]\//i.test(path)) return `${glob.charAt(2)}:${glob.slice(3)}`;
  if (path.startsWith('//')) return glob.slice(1);
  if (path.startsWith('/')) return base + glob.slice(1);
  if (path.startsWith('./')) return glob.slice(2);
  // A restriction on `secrets/**` holds for every folder of that name.
  const isBare = (restricts ? /^[^/]+(?:\/\*{0,2})?$/ : /^[^/]+\/?$/).test(path);
  return isBare && !/^(?:~|\.\.|\*\*)(?:\/|$)/.test(path) ? `**/${glob}` : glob;
}

function fromReadRule(decision: Decision, path: string, base: string): Translation {
  if (decision === 'ask') return { about: 'read', whyNot: 'No setting asks before a read of one path.' };
  return { about: 'read', values: { pathDeny: [globOf(path, base, true)] } };
}

function fromEditRule(decision: Decision, path: string, base: string, tool: string): Translation {
  const about = 'edit';
  const globs = [globOf(path, base, decision !== 'allow')];
  if (decision !== 'allow' && path === '*') return asTools(about, decision, ...(tool === 'Edit' ? EDIT_KINDS : [tool]));
  if (decision !== 'allow')
    return { about, values: { [decision === 'ask' ? 'alwaysAskPaths' : 'readOnlyPaths']: globs } };
  if (/^(?:[/~]|\.\.|\w:)/.test(globs[0] ?? ''))
    return { about, whyNot: 'Edits can be allowed only in the workspace.' };
  if (/[{(\\]/.test(path) || tool === 'NotebookEdit') return { about, whyNot: NO_SETTING };
  const caution =
    tool === 'Edit' || path === '*' ? undefined : 'Claude Code may ignore it: it reads paths only in Edit rules.';
  return { about, values: { allowedEdits: globs }, caution };
}

/** Claude Code's own sandbox also lets commands reach these hosts. */
function fromFetchRule(decision: Decision, detail: string): Translation {
  const host = detail === '*' ? '*' : /^domain:\s*([^:/]+)$/.exec(detail)?.[1];
  if (host === '*') return asTools('web', decision, 'WebFetch');
  if (host === undefined || !parseHostEntry(host)) return { about: 'web', whyNot: 'It does not name one host.' };
  if (decision === 'ask') return { about: 'web', whyNot: 'No setting asks before one host.' };
  return { about: 'web', values: { [decision === 'allow' ? 'allowedHosts' : 'deniedHosts']: [host] } };
}

function fromToolName(decision: Decision, tool: string): Translation {
  if (tool === 'Agent' || tool === 'Task') return asTools('child', decision, 'child');
  if (!tool.startsWith('mcp__')) {
    const isCarried = decision !== 'allow' || tool === 'WebSearch';
    return isCarried ? asTools('tool', decision, tool) : { about: 'tool', whyNot: NO_SETTING };
  }
  const [, server = '', name] = tool.split('__');
  const caution =
    decision === 'allow' && server.includes('*') ? 'It covers MCP servers that are added later too.' : undefined;
  return { ...asTools('tool', decision, name === undefined && !tool.endsWith('*') ? `${tool}__*` : tool), caution };
}

function translate(decision: Decision, rule: string, base: string): Translation {
  const [, tool, inside = ''] = /^([\w*.-]+)(?:\((.*)\))?$/s.exec(rule.trim()) ?? [];
  if (tool === undefined) return { about: 'tool', starts: [], whyNot: 'It is not of the form Tool or Tool(…).' };
  const detail = inside.replace(/\\([()\\])/g, '$1').trim() || '*';
  if ((tool === 'Bash' || tool === 'PowerShell') && SHELL_PARAMETER.test(detail))
    return { about: 'command', starts: [], whyNot: "No setting goes by a tool's parameter." };
  if (tool === 'Bash') return fromBashRule(decision, detail);
  if (tool === 'PowerShell') return fromPowerShellRule(decision, detail);
  if (tool === 'WebFetch') return fromFetchRule(decision, detail);
  if (decision === 'allow' && FREE_TOOLS.includes(tool)) return { about: 'read' };
  const isEdit = ['Edit', 'Write', 'MultiEdit', 'NotebookEdit'].includes(tool);
  if (detail.startsWith('!') && (isEdit || tool === 'Read'))
    return { about: 'edit', starts: [], whyNot: 'It is an exception to another rule.' };
  if (isEdit) return fromEditRule(decision, detail, base, tool);
  if (tool === 'Read' && detail !== '*') return fromReadRule(decision, detail, base);
  if (detail === '*') return fromToolName(decision, tool);
  if (tool === 'Agent' || tool === 'Task') return { about: 'child', whyNot: 'No setting names one kind of subagent.' };
  return { about: 'tool', starts: tool.startsWith('mcp__') ? undefined : [], whyNot: NO_SETTING };
}

/** `base` replaces the single `/` that a path may start with. */
export function claudeRules(permissions: unknown, base: string): ImportedRule[] {
  return DECISIONS.flatMap((decision) => {
    const listed = objectAt(permissions)[decision];
    const rules = [...new Set(Array.isArray(listed) ? listed.filter((rule) => typeof rule === 'string') : [])];
    const permits = decision === 'allow';
    const hasException = permits && rules.some((rule) => /^Edit\(!/.test(rule));
    return rules.map((rule): ImportedRule => {
      const text = `${decision} ${rule}`;
      const translation = translate(decision, rule, base);
      if (hasException && translation.values?.allowedEdits)
        return { text, permits, about: 'edit', whyNot: 'Its exception, with !, cannot be imported.' };
      return { text, permits, ...translation };
    });
  });
}
