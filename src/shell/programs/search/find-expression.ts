// Which files find's expression passes to its actions.
import { printedPath, type Search, type SearchEntry } from '../../search/search';
import { wildcard } from '../../search/wildcards';
import { isComputed } from '../../word';

/** A test, an action or an operator, with the value that it takes. */
export interface Term {
  readonly word: string;
  readonly value?: string;
}

/** Undefined if it cannot be known without running find. */
type Truth = boolean | undefined;

interface Visit {
  readonly entry: SearchEntry;
  /** An action may have been given the entry. */
  acted: boolean;
  /** It is pruned for certain. */
  pruned: boolean;
}

/** `certain`: find is sure to come to this term. */
type Expression = (visit: Visit, certain: boolean) => Truth;

const MAX_TERMS = 200;
const ACTION = /^-(?:exec|ok|f?print|f?ls)/;
const ALWAYS_TRUE =
  /^-(?:true|f?print.*|f?ls|m(?:ax|in)depth|depth|xdev|mount|follow|noleaf|daystart|regextype|(?:no)?warn)$/;

export function hasAction(terms: readonly Term[]): boolean {
  return terms.some(({ word }) => ACTION.test(word));
}

/** An expression that is computed, or too long to follow, may reach any file. */
export function findFilter(terms: readonly Term[], mayPrune: boolean): Pick<Search, 'filter' | 'listsFolder'> {
  if (terms.length > MAX_TERMS || terms.some(({ word }) => isComputed(word))) return { listsFolder: () => true };
  let expression: Expression | undefined;
  const prints = !hasAction(terms);
  const visit = (entry: SearchEntry): Visit => {
    const made = { entry, acted: false, pruned: false };
    const truth = (expression ??= parse([...terms]))(made, true);
    return { ...made, acted: made.acted || (prints && truth !== false) };
  };
  return {
    filter: (entry) => (entry.isFolder ? !(mayPrune && visit(entry).pruned) : visit(entry).acted),
    listsFolder: (entry) => visit(entry).acted,
  };
}

function parse(rest: Term[]): Expression {
  const next = (): string => rest[0]?.word ?? ')';
  const take = (...words: string[]): boolean => words.includes(next()) && rest.shift() !== undefined;
  const list = (): Expression => {
    const first = either();
    if (!take(',')) return first;
    const second = list();
    return (visit, certain) => [first(visit, certain), second(visit, certain)][1];
  };
  const either = (): Expression => {
    const first = both();
    return take('-o', '-or') ? joined(first, either(), true) : first;
  };
  const both = (): Expression => {
    if ([')', '-o', '-or', ','].includes(next())) return () => true;
    const first = single();
    take('-a', '-and');
    return joined(first, both(), false);
  };
  const single = (): Expression => {
    if (take('!', '-not')) {
      const inner = single();
      return (visit, certain) => {
        const truth = inner(visit, certain);
        return truth === undefined ? truth : !truth;
      };
    }
    if (!take('(')) return primary(rest.shift() ?? { word: '' });
    const inner = list();
    take(')');
    return inner;
  };
  return list();
}

/** `decisive` is the truth after which the second is not tried: true for -o, false for -a. */
function joined(first: Expression, second: Expression, decisive: boolean): Expression {
  return (visit, certain) => {
    const one = first(visit, certain);
    if (one === decisive) return one;
    const other = second(visit, certain && one !== undefined);
    return one === undefined && other !== decisive ? undefined : other;
  };
}

function primary({ word, value = '' }: Term): Expression {
  const [, anyCase, subject] = /^-(i?)(name|path|wholename)$/.exec(word) ?? [];
  if (subject) {
    const test = wildcard(value, { ignoreCase: anyCase === 'i', crossesFolders: true });
    return ({ entry }) => test?.(subject === 'name' ? entry.name : printedPath(entry));
  }
  if (word === '-type' && /^[fdl](?:,[fdl])*$/.test(value)) {
    return ({ entry }) => value.includes(entry.isFolder ? 'd' : entry.isLink ? 'l' : 'f');
  }
  if (word === '-false') return () => false;
  const [acts, truth] = [ACTION.test(word), word === '-prune' || ALWAYS_TRUE.test(word) || undefined];
  return (visit, certain) => {
    visit.acted ||= acts;
    visit.pruned ||= certain && word === '-prune';
    return truth;
  };
}
