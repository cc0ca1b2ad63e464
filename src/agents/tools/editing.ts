// Tools that change files.
import * as z from 'zod/mini';
import { withLineEnd } from '../../common/text';
import type { Edit, RefusedFile, Rewrite } from '../../edits/edit';
import { parsePatch } from '../../edits/patch';
import { asPatch, asReplacement } from '../../edits/restate';
import type { Amendment } from '../../gate/event';
import type { EditKind } from '../../policy/action';
import { absolute, pathOf } from './paths';
import {
  mergeFields,
  path,
  text,
  tool,
  validate,
  withField,
  type Tool,
  type ToolContext,
  type ParsedCall,
} from './tool';

type Rewrites = readonly [Rewrite, ...Rewrite[]];
/** Gives the input's fields for the files that an amendment still changes. */
type Restate = (rewrites: Rewrites) => object;

function kindsOf(edit: Edit): EditKind[] {
  if (edit.type === 'create' || edit.type === 'folder') return ['write'];
  if (edit.type === 'delete') return ['delete'];
  if (edit.type === 'replace' && edit.replacements[0]?.oldText === '') return ['write', 'replace'];
  return edit.type === 'patch' && edit.moveTo !== undefined ? ['replace', 'write', 'delete'] : ['replace'];
}

/** Takes edits with their paths as written. */
export function changesFiles(written: readonly Edit[], context: ToolContext, restate?: Restate): ParsedCall {
  const paths = new Set<string>();
  const locate = (one: string): string => {
    paths.add(pathOf(one, context));
    return absolute(one, context);
  };
  const edits = written.map((edit) => ({
    ...edit,
    path: locate(edit.path),
    ...(edit.type === 'patch' && edit.moveTo !== undefined && { moveTo: locate(edit.moveTo) }),
  }));
  const [kind = 'write', ...otherKinds] = new Set(edits.flatMap(kindsOf));
  return {
    action: { kind, paths: [...paths], ...(otherKinds.length > 0 && { otherKinds }) },
    edits,
    ...(restate && { amend: (amendment, input) => mergeFields(input, restate(stillChanged(amendment))) }),
  };
}

function stillChanged(amendment: Amendment): Rewrites {
  const [first, ...rest] = 'rewrites' in amendment ? amendment.rewrites.filter((one) => one.after !== one.before) : [];
  if (!first) throw new Error('nothing is left to change');
  return [first, ...rest];
}

/** Writes a whole file. The arguments name the input's fields. */
export function writesFile(file: string, content: string, options?: { refusesToOverwrite: RefusedFile }): Tool {
  return tool({ [file]: path, [content]: text }, (input, context) => {
    const edit: Edit = { type: 'create', path: input[file] as string, content: input[content] as string, ...options };
    return changesFiles([edit], context, ([{ after }]) => ({ [content]: after }));
  });
}

interface ReplaceOptions {
  /** The input's field that asks to replace every occurrence. */
  readonly all?: string;
  /** The agent finds text only with LF line ends, and restores the file's own when it writes. */
  readonly lfOnly?: boolean;
}

/** Replaces text in one file. The first arguments name the input's fields. */
export function replacesText(file: string, from: string, to: string, { all, lfOnly }: ReplaceOptions = {}): Tool {
  const flag = all === undefined ? {} : { [all]: z.nullish(z.boolean()) };
  return tool({ [file]: path, [from]: text, [to]: text, ...flag }, (input, context) => {
    const every = all !== undefined && input[all] === true;
    const replacement = { oldText: input[from] as string, newText: input[to] as string, ...(every && { all: true }) };
    const edit: Edit = { type: 'replace', path: input[file] as string, replacements: [replacement] };
    return changesFiles([edit], context, ([rewrite]) => {
      const { oldText, newText } = asReplacement(rewrite);
      const withEnds = (some: string): string => (lfOnly ? withLineEnd(some, '\n') : some);
      return { [from]: withEnds(oldText), [to]: withEnds(newText), ...(every && { [all]: false }) };
    });
  });
}

export function appliesPatch(field: string): Tool {
  return withField(field, text, (patch, context) =>
    changesFiles(parsePatch(patch), context, (rewrites) => ({ [field]: asPatch(rewrites) })),
  );
}

/** The input is the text of the patch itself. */
export const appliesRawPatch: Tool = (input, context) => ({
  ...changesFiles(parsePatch(validate(text, input)), context),
  amend: (amendment) => asPatch(stillChanged(amendment)),
});

/** An edit that only describes the change. The agent works out the text later. */
export function describesEdit(
  files: string | readonly string[],
  description: string,
  context: ToolContext,
): ParsedCall {
  const edits = [files].flat().map((file): Edit => ({ type: 'inexact', path: file, text: description }));
  return changesFiles(edits, context);
}
