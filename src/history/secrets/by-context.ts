import { getOrSet } from '../../common/collections';
import { located, locateWords, type Located, type LocatedCommand, type Origin } from '../../shell/word-positions/bash';
import { locateWithoutParser } from '../../shell/word-positions/fallback';
import type { Dialect } from '../../shell/part';
import { programName, UNKNOWN } from '../../shell/word';
import { secretArguments } from './arguments';
import { isSecretName } from './names';
import { secretsInText } from './text';

/** How often a word is read again as a script. What lies deeper counts as a secret. */
const MAX_DEPTH = 8;
/** The parser is slow on deep nesting, so text past this many characters in all is read roughly. */
const MAX_PARSED = 24_000;

/** A variable that the parser has not seen as one: in single quotes, PowerShell or cmd. */
const REFERENCE = /^(?:\$(?:env:|\{)?([A-Za-z_]+|[A-Z_][A-Z\d_]*)\}?|%(\w+)%|\$\{\{.*\}\}|\$\(.*\)|\$)$/;
const PRINTER = /^(?:echo|printf|yes|write-output)$/;
const CMDLET = /^(?:Get|Read|Out|Select|Convert\w*)-[a-z]+$/i;
/** An option of `echo`, or a format with no text of its own. */
const NOT_PRINTED = /^(?:-[neE]+|(?:%s|\\n|[\s:])+)$/;

export interface FoundSecrets {
  /** Where the characters of secrets were written. */
  readonly origins: Origin[];
  /** The secrets, without their quotes and escapes. */
  readonly values: string[];
  /** What each variable is given, secret or not. */
  readonly assignments: ReadonlyMap<string, readonly Located[]>;
}

/** PowerShell ignores the case of a variable's name. */
const keyOf = (name: string, dialect: Dialect | 'prose'): string =>
  dialect === 'powershell' ? name.toLowerCase() : name;

class Finder {
  private readonly secrets: Located[] = [];
  private readonly assignments = new Map<string, Located[]>();
  /** Variables that are used where a secret goes. */
  private readonly secretVariables = new Set<string>();
  /** Commands whose output is used where a secret goes. */
  private readonly secretSources = new Set<LocatedCommand>();
  private parsedLength = 0;

  constructor(private readonly dialect: Dialect | 'prose') {}

  script(source: Located, depth: number): void {
    const dialect = depth === 0 ? this.dialect : 'bash';
    const parses = dialect === 'bash' && this.parsedLength + source.value.length <= MAX_PARSED;
    if (parses) this.parsedLength += source.value.length;
    const parsed = parses ? locateWords(source) : undefined;
    // Words that were split without the parser may be wrong, so the text is searched as a whole too.
    // At a greater depth it is a word that has had that search already.
    if (!parsed && depth === 0) this.text(source);
    const { commands, assignments, others } =
      parsed ?? locateWithoutParser(source, dialect === 'prose' ? 'bash' : dialect);
    for (const command of commands) this.command(command);
    for (const { name, value } of assignments) this.assignByName(name, value);
    const words = commands.flatMap(({ words, input }) => [...words, ...input]);
    for (const word of new Set([...words, ...assignments.map(({ value }) => value), ...others])) {
      this.text(word);
      if (!/\s/.test(word.value) || word.value === source.value) continue;
      if (depth < MAX_DEPTH) this.script(word, depth + 1);
      else this.hide(word);
    }
  }

  /** Follows each secret back to where it was written. The list grows while it is walked. */
  finish(): FoundSecrets {
    const [origins, values]: [Origin[], string[]] = [[], []];
    for (const secret of this.secrets) {
      const reference = REFERENCE.exec(secret.value);
      if (reference) this.hideVariable(reference[1] ?? reference[2] ?? '');
      const hasText = !reference && (secret.value.includes(UNKNOWN) ? /[a-z\d]/i : /[^…\s]/).test(secret.value);
      if (hasText) values.push(secret.value);
      for (const origin of secret.origins) {
        const { variable, commands } = origin;
        if (variable !== undefined) this.hideVariable(variable);
        for (const command of commands ?? []) this.hideOutput(command);
        // In `pa$sword`, what looks like a variable is more likely a piece of the secret.
        const isNamed =
          variable !== undefined && (/^[A-Z_][A-Z\d_]+$/.test(variable) || this.assignments.has(variable));
        if (hasText && !commands && !isNamed) origins.push(origin);
      }
    }
    return { origins, values, assignments: this.assignments };
  }

  private command(command: LocatedCommand): void {
    const { words, pipedFrom } = command;
    // In a comparison, a variable stands for its name.
    const values = words.map(({ value, origins }, at) =>
      value.startsWith(UNKNOWN) && /^==?$/.test(words[at + 1]?.value ?? '')
        ? `$${origins[0]?.variable ?? ''}${value.slice(1)}`
        : value,
    );
    const fed = [command.input, pipedFrom?.words ?? [], pipedFrom?.input ?? []].flat().map(({ value }) => value);
    const { places, input } = secretArguments(values, fed);
    for (const { word, start, end } of places) if (words[word]) this.hide(words[word], start, end);
    if (input) for (const word of command.input) this.hide(word);
    if (input && pipedFrom) this.hideOutput(pipedFrom);
    // In `printf 'password=%s' secret`, the format names what the arguments fill in.
    const [program, format = ''] = values;
    if (program === 'printf' && secretsInText(format).some((range) => format.slice(...range).includes('%s'))) {
      for (const word of words.slice(2)) this.hide(word);
    }
    // `printf -v NAME` assigns what it would print.
    const target = program === 'printf' && format === '-v' ? values[2] : undefined;
    if (target) for (const word of words.slice(3)) if (!NOT_PRINTED.test(word.value)) this.assignByName(target, word);
    if (program === 'read') for (const word of command.input) this.assignByName(values.at(-1) ?? '', word);
    for (const [at, word] of words.entries()) {
      // `env NAME=value`, `set NAME=value` and `$name = value`.
      const [head, name] = /^\$?(?:env:)?(\w+)(?:=|$)/i.exec(word.value) ?? [];
      if (!head || !name) continue;
      const value = head.endsWith('=') ? sliceOf(word, head.length) : values[at + 1] === '=' && words[at + 2];
      if (value) this.assign(name, value);
    }
  }

  private text(text: Located): void {
    for (const [start, end] of secretsInText(text.value)) this.hide(text, start, end);
  }

  private assign(name: string, value: Located): void {
    getOrSet(this.assignments, keyOf(name, this.dialect), () => []).push(value);
  }

  /** Assigns a value, and hides it if the variable's name says that it is a secret. */
  private assignByName(name: string, value: Located): void {
    this.assign(name, value);
    if (isSecretName(name, value.value)) this.hide(value);
  }

  private hide(word: Located, start = 0, end?: number): void {
    this.secrets.push(sliceOf(word, start, end));
  }

  /** Hides what a command prints, as far as it is written in the command or earlier in its pipeline. */
  private hideOutput(last: LocatedCommand): void {
    for (let each: LocatedCommand | undefined = last; each && !this.secretSources.has(each); each = each.pipedFrom) {
      this.secretSources.add(each);
      const [program, ...rest] = each.words;
      // PowerShell prints a value that stands alone.
      const isValue = this.dialect === 'powershell' && rest.length === 0 && !CMDLET.test(program?.value ?? '');
      const printed = isValue ? each.words : PRINTER.test(programName(program?.value ?? '')) ? rest : [];
      for (const word of [...printed, ...each.input]) if (!NOT_PRINTED.test(word.value)) this.hide(word);
    }
  }

  private hideVariable(name: string): void {
    if (this.secretVariables.has(name)) return;
    this.secretVariables.add(name);
    for (const value of this.assignments.get(keyOf(name, this.dialect)) ?? []) this.hide(value);
  }
}

function sliceOf({ value, origins }: Located, start: number, end?: number): Located {
  return { value: value.slice(start, end), origins: origins.slice(start, end) };
}

/** The secrets that are recognized by their position in a command, or in a sentence about one. */
export function secretsByContext(text: string, dialect: Dialect | 'prose'): FoundSecrets {
  const finder = new Finder(dialect);
  finder.script(located(text), 0);
  return finder.finish();
}

/** What a command's secrets and variables could put into a reason. */
export function valuesIn(command: string, dialect: Dialect): string[] {
  const { values, assignments } = secretsByContext(command, dialect);
  const used = new Set(Array.from(command.matchAll(/\$\{?(?:env:)?(\w+)/gi), ([, name = '']) => keyOf(name, dialect)));
  return values.concat([...used].flatMap((name) => assignments.get(name) ?? []).map(({ value }) => value));
}
