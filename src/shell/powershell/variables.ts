// Reads and sets PowerShell's variables.
import { addPart } from '../analysis-state';
import { assign, forget } from '../state';
import { isHarmlessAssignment } from '../harmless-variables';
import { addWords, type FileAccess } from '../part';
import { usePath } from '../programs/windows/paths';
import { WINDOWS_VARIABLES } from '../windows/variables';
import { ANYTHING, isComputed, setOf, UNKNOWN } from '../word';
import type { Expression, Span, Variable } from './parser/syntax';
import { addNode, contextsOf, refuse, type Scope, textOf } from './scope';
import { itemsOf, MAY_BE_SECRET, mayBeSecret, type Value } from './values';

/** Ends each item of a list in the shell's state. No value holds it. */
const ITEM_END = '\0';

const CONSTANTS = new Map<string, Value>(Object.entries({ null: [], true: 'True', false: 'False' }));
/** PowerShell sets these, to nothing secret. */
const STATUS = setOf('? lastexitcode matches pid psversiontable psedition iswindows islinux ismacos');
/** PowerShell reads or sets these itself. */
const SPECIAL = new RegExp(
  '^(?:ps.*|.*preference|maximum.*count|log.*event|is(?:windows|linux|macos|coreclr)|_|args|consolefilename|error|' +
    'errorview|event.*|executioncontext|false|foreach|formatenumerationlimit|home|host|input|lastexitcode|matches|' +
    'myinvocation|nestedpromptlevel|ofs|pid|profile|pwd|sender|shellid|stacktrace|switch|this|transcript|true|' +
    'enabledexperimentalfeatures)$',
);
/** They change only what is shown, or whether an error ends the script. */
const HARMLESS = setOf('null erroractionpreference progresspreference warningpreference');
const CONSOLE_ENCODING = /^\[(?:system\.)?console\]::(?:in|out)putencoding$/i;
/** These have a type, and an error prints a value that does not fit it. */
const TYPED = /preference\}?$|putencoding\}?$/i;
const SCOPE = /^(?:global|script|local|private|using|variable):/;

const nameOf = ({ name }: Variable): string => name.toLowerCase().replace(SCOPE, '');

export function readVariable(node: Variable, scope: Scope): Value {
  const { analysis } = scope.position;
  const { cwds, variables } = scope.shell.state;
  const name = nameOf(node);
  const stored = variables.get(name);
  if (stored !== undefined) {
    analysis.budget -= stored.length;
    return stored.endsWith(ITEM_END) ? stored.split(ITEM_END).slice(0, -1) : stored;
  }
  if (name === '_' || name === 'psitem') return scope.item.value;
  if (/^(?:env:)?home$|^env:userprofile$/.test(name)) return analysis.machine.home;
  if (name === 'pwd') return (cwds.length === 1 ? cwds[0] : null) ?? UNKNOWN;
  if (name.startsWith('env:')) return WINDOWS_VARIABLES.get(name.slice(4)) ?? ANYTHING;
  if (name.includes(':')) onDrive(node, node, 'read', scope);
  return CONSTANTS.get(name) ?? (STATUS.has(name) ? UNKNOWN : ANYTHING);
}

/** `${C:\a.txt}` is that file's content, and `$function:git` a function's. */
function onDrive(node: Span, { name }: Variable, how: FileAccess, scope: Scope): void {
  const part = refuse(node, scope, 'It uses a file, a function or a setting as a variable.');
  for (const context of contextsOf(part, scope)) usePath(context, name, how);
}

/** `node` is the syntax that sets the target, up to `end`. */
export function setTarget(node: Span, target: Expression, value: Value, scope: Scope, end?: number): void {
  const { shell } = scope;
  if (mayBeSecret(value) && TYPED.test(textOf(target, scope))) refuse(node, scope, MAY_BE_SECRET);
  if (target.type !== 'variable') {
    if (CONSOLE_ENCODING.test(textOf(target, scope))) return;
    refuse(node, scope, 'Patterns do not cover setting a property, an item, a typed variable or several at once.', end);
    shell.state = forget(shell.state);
    return;
  }
  const name = nameOf(target);
  const stored = typeof value === 'string' ? value : value.map((item) => item + ITEM_END).join('') || UNKNOWN;
  if (name.startsWith('env:')) {
    const text = itemsOf(value).join(' ');
    setEnvironment(node, target.name.slice(4), text, scope);
    shell.state = assign(shell.state, name, text);
  } else if (name.includes(':')) onDrive(node, target, 'overwrite', scope);
  else if (/^\w+$/.test(target.name) && (HARMLESS.has(name) || !SPECIAL.test(name))) {
    if (!scope.isNested) addNode(node, scope, end);
    if (!HARMLESS.has(name)) shell.state = assign(shell.state, name, stored);
  } else {
    refuse(node, scope, `It sets "$${target.name.slice(0, 40)}", which can change what later commands do.`, end);
    // `$HOME` cannot be set, and a script that tries goes on with the real one.
    if (!SPECIAL.test(name)) shell.state = assign(shell.state, name, ANYTHING);
  }
}

/** Unless it is harmless, it needs a pattern such as `$env:NAME=value`. */
function setEnvironment(node: Span, name: string, value: string, scope: Scope): void {
  if (isComputed(value)) {
    refuse(node, scope, `It sets "${name.slice(0, 40)}" to a value that is not known until it runs.`);
    return;
  }
  for (const cwd of scope.shell.state.cwds) {
    const part = addPart(node, textOf(node, scope), cwd, scope.position);
    part.readOnly = part.needsNoPattern = isHarmlessAssignment(`${name.toUpperCase()}=${value}`);
    const word = `$env:${name}=${value}`;
    addWords(part, word, [word]);
    part.mentions.push({ words: [value], cwd });
  }
}
