// The forms of a word that are understood. A shell expands some text twice, and treats quotes differently inside
// `${…}`, so any other form could run a command that the parser takes for text.
import { doubt, type Part } from '../part';
import * as Syntax from './parser';

/** A command without any of these needs no check. */
export const NEEDS_CHECK = /[$`{]|<<|&>|[<>]&(?!\d(?:\s|$))|\]\+?=|=\(/;
/** A word that stands for itself. */
export const PLAIN_WORD = /^[\w./-][\w./:=,@+%-]*$/;
/** Text in quotes, with nothing to expand or unescape. The parser would read it a second time to give its parts. */
export const QUOTED_TEXT = /^(?:'[^']*'|"(?:[^"$`\\]|\\[^"$`\\\n])*")$/;

const BRACKET = /(?:[ \t]|\\\n)*\(/y;
const ESCAPED = /\\[^\n]/g;
/** A `$` that is only a character, as at the end of a regular expression. */
const PLAIN_DOLLAR = /\$(?=$|[\s/|\\).,:;%&<>"'\]}\u0080-\uFFFF])/g;
/** Escapes in `$'…'` that give the same text in each shell that knows them, and end at the same quote in the others. */
const ANSI_C = /^\$'(?:[^\\']|\\[abefnrtvE\\"?]|\\[0-7]{1,3}|\\x[\da-fA-F]{1,2}|\\u(?![fF][dD])[\da-fA-F]{4})*'$/;

const VARIABLE = String.raw`\$\w+|\$\{\w+\}`;
const TEXT = String.raw`[^$\`\\'"{}()]`;
/** What may follow the operator in `${name:-…}`: text, variables and simple commands, with no quotes inside quotes. */
const OPERAND = new RegExp(
  String.raw`^(?:${TEXT}|${VARIABLE}|\$\((?:[^$\`\\'"{}()#<]|${VARIABLE})*\)|"(?:${TEXT}|${VARIABLE})*"|'${TEXT}*'|\\[ /.*#%])*$`,
);
const MAX_OPERAND = 1024;
const SUBSCRIPT = /^(?:-?\d+|[@*]|[a-zA-Z_]\w*|\$\w+)$/;
/** Numbers, variables and operators. A substitution is analyzed by itself. */
const ARITHMETIC = /^(?:[\w\s+\-*/%<>=!&|^~?:,;()#]|\$[\w#?(]|\$\{#?\w+(?:\[[@*]\])?\})*$/;
const DELIMITER = /^(?:\\?[\w.-]+|'[\w .-]+'|"[\w .-]+")$/;

export const MAX_BRACE_LENGTH = 2048;
const SEQUENCE = /^(?:-?\d+\.\.-?\d+|[a-z]\.\.[a-z]|[A-Z]\.\.[A-Z])(?:\.\.\d+)?$/;

/** Marks the part as unreadable if the syntax has a form that is not understood. Scripts in it are checked as parts. */
export function checkForms(root: Syntax.SyntaxNode, part: Part): void {
  const nodes = [root];
  for (const node of nodes) {
    const form = unknownForm(node);
    if (form !== undefined) return notUnderstood(part, form);
    if ('script' in node) continue;
    Syntax.forEachChild(node, (child) => {
      const isArgument = node.type === 'Command' && child.type === 'Word';
      if (!isArgument || !(PLAIN_WORD.test(child.text) || QUOTED_TEXT.test(child.text))) nodes.push(child);
    });
  }
}

/** The parser skips a `(` after a program's name. zsh, and Bash in a terminal, read on from it in another way. */
export function checkName({ end }: Syntax.Word, source: string, part: Part): void {
  BRACKET.lastIndex = end;
  if (BRACKET.test(source)) notUnderstood(part, 'a "(" after the name of a program');
}

export function notUnderstood(part: Part, form: string): void {
  doubt(part, 'unparsed', `It has ${form}, which could hide a command.`);
}

/** Names the form of this node, without its children, unless it is understood. */
function unknownForm(node: Syntax.SyntaxNode): string | undefined {
  switch (node.type) {
    case 'Word':
      return (node.parts ? undefined : unknownText(node.text)) ?? unknownBraces(node) ?? zshSubscript(node);
    case 'Literal':
      return unknownText(node.text);
    case 'BraceExpansion':
      return node.parts ? undefined : unknownText(node.text);
    case 'DoubleQuoted':
    case 'LocaleString':
      return zshSubscript(node);
    case 'AnsiCQuoted':
      return ANSI_C.test(node.text) ? undefined : "an unusual escape in $'…'";
    case 'SimpleExpansion':
      return /^\$(?:\w+|[@*#?$!-])$/.test(node.text) ? undefined : 'an unusual variable';
    case 'ParameterExpansion':
      return isPlainParameter(node) ? undefined : 'an unusual ${…} expansion';
    case 'CommandExpansion':
      return /^(?:\$\((?!\()[^]*\)|`[^\\`]*`)$/.test(node.text) ? undefined : 'an unusual substitution';
    case 'ArithmeticExpansion':
      return node.text.startsWith('$((') ? unknownArithmetic(node.text) : 'arithmetic in $[…]';
    case 'ArithmeticWord':
      return unknownArithmetic(node.value);
    case 'Assignment':
      return !node.index || SUBSCRIPT.test(node.index.text) ? undefined : 'a computed subscript';
    case 'ArrayValue':
      return node.elements.some(({ text }) => /^\[(?!\w+\]=)/.test(text)) ? 'a computed subscript' : undefined;
    case 'Redirect':
      return unknownRedirect(node);
    case 'HereDoc':
      return unknownHereDoc(node);
    case 'Command':
      return unknownArguments(node);
    default:
      return undefined;
  }
}

/** In sh, `a &> file b` starts `a` in the background and then runs `b`. */
function unknownArguments({ suffix }: Syntax.Command): string | undefined {
  const at = suffix.findIndex((each) => each.type === 'Redirect' && each.operator.startsWith('&'));
  return at >= 0 && suffix.findLastIndex(({ type }) => type === 'Word') > at ? 'an argument after "&>"' : undefined;
}

/** Text that the parser takes literally must hold nothing that a shell could expand. */
function unknownText(text: string): string | undefined {
  if (!/[$`]/.test(text)) return undefined;
  const unescaped = text.replace(ESCAPED, '\\.').replace(/\$\\\n/g, '`');
  return /[$`]/.test(unescaped.replace(PLAIN_DOLLAR, '')) ? 'a "$" in an unusual place' : undefined;
}

/** In zsh, `$name[…]` evaluates what is in the brackets, and the second `$` of `$${` can start an expansion. */
function zshSubscript({ parts = [] }: Pick<Syntax.Word, 'parts'>): string | undefined {
  const isSubscript = ({ text }: { text: string }, at: number): boolean =>
    parts[at - 1]?.type === 'SimpleExpansion' &&
    (/^\[(?![\d,-]*\])/.test(text) || (parts[at - 1]?.text === '$$' && /^[{(]/.test(text)));
  return parts.some(isSubscript) ? 'a bracket after a variable' : undefined;
}

function isPlainParameter({ text, parameter, prefix, index, operation }: Syntax.ParameterExpansionPart): boolean {
  if (!/^(?:\w+|[@*#?$!-])$/.test(parameter) || text.length > MAX_OPERAND || text.includes('\n')) return false;
  if (index && !SUBSCRIPT.test(index.text)) return false;
  const head = `\${${prefix ?? ''}${parameter}${index ? `[${index.text}]` : ''}`;
  const rest = text.slice(head.length, -1);
  if (!text.startsWith(head) || !text.endsWith('}')) return false;
  switch (operation?.type) {
    case undefined:
      return rest === '';
    case 'Slice':
      // `${name:h}` is a modifier of zsh's.
      return /^(?::[\s\w$+*-]*){1,2}$/.test(rest) && !/^:[htreaAPqQ]$/.test(rest);
    case 'Transform':
      return /^@[QULu]$/.test(rest);
    case 'Unknown':
      return false;
    default:
      // A nested default is the one expansion with an operator that may stand inside another.
      return OPERAND.test(rest.slice(1).replace(/\$\{(\w+):?-([\w./$ ~-]*)\}/g, '$$$1 $2'));
  }
}

function unknownArithmetic(text: string): string | undefined {
  return ARITHMETIC.test(text.replace(/\$\((?!\()[^()]*\)/g, '0')) ? undefined : 'quotes or a subscript in arithmetic';
}

/** Braces are expanded first, so they can put together a variable's name, or a backtick from a range of letters. */
function unknownBraces({ text, parts }: Syntax.Word): string | undefined {
  if (!text.includes('{')) return undefined;
  const outline = outlineOf(text, parts);
  const inBraces = outline.slice(outline.indexOf('{'), outline.lastIndexOf('}') + 1);
  if (!/,|\.\./.test(inBraces)) return undefined;
  if (inBraces.length > MAX_BRACE_LENGTH) return 'very long braces';
  const opens: number[] = [];
  let expands = false;
  let isPaired = true;
  for (const { 0: char, index } of outline.matchAll(/[{},]/g)) {
    if (char === '{') opens.push(index);
    else if (char === ',') expands ||= opens.length > 0;
    else {
      const start = opens.pop();
      const body = outline.slice((start ?? index) + 1, index);
      isPaired &&= start !== undefined;
      if (!body.includes('..') || body.includes(',')) continue;
      isPaired &&= SEQUENCE.test(body);
      expands = true;
    }
  }
  const isFound = parts?.some(({ type }) => type === 'BraceExpansion') ?? false;
  const isPlain = isPaired && opens.length === 0 && expands === isFound && !(expands && /\$|\0[{},]/.test(outline));
  return isPlain ? undefined : 'unusual braces';
}

/** The word's unquoted text, with `\0` for a variable whose name is not closed and `_` for any other part. */
function outlineOf(text: string, parts: Syntax.Word['parts']): string {
  if (!parts) return text.replace(ESCAPED, '_');
  return parts
    .map((each) => {
      if (each.type === 'Literal') return outlineOf(each.text, undefined);
      if (each.type === 'BraceExpansion' || each.type === 'Glob') {
        const inside = outlineOf(each.text, each.parts);
        return each.type === 'BraceExpansion' && each.parts ? `{${inside}}` : inside;
      }
      return each.type === 'SimpleExpansion' ? '\0' : '_';
    })
    .join('');
}

/** Bash expands the word after `>&` a second time, unless it is a number. zsh runs what is in `<=(…)`. */
function unknownRedirect({ operator, target }: Syntax.Redirect): string | undefined {
  if (target && outlineOf(target.text, target.parts).includes('(')) return 'a bracket in the name of a file';
  return !operator.endsWith('&') || /^[\w./-]+$/.test(target?.text ?? '') ? undefined : `a computed "${operator}"`;
}

/** Shells must agree on where it ends. */
function unknownHereDoc({ delimiter, body }: Syntax.HereDoc): string | undefined {
  const end = delimiter?.value ?? '';
  const closesEarly = (line: string): boolean => line.trimStart().startsWith(end) && line.includes(')');
  if (!delimiter || !DELIMITER.test(delimiter.text) || body.text.split('\n').some(closesEarly)) {
    return 'an unusual end for a here-document';
  }
  if (delimiter.quoted) return undefined;
  if (/(?<! )\\\n/.test(body.text.replace(/\\\\/g, ''))) return 'a word that goes on in the next line';
  return body.parts ? zshSubscript(body) : unknownText(body.text);
}
