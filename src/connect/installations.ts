// The copies of Countersign that can run the hook: each editor's extension, and the package.
import { readdirSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { readFields, textOf } from '../bridge/json';
import { attempt } from '../common/errors';

export interface Installation {
  /** Node, or the editor's own binary. */
  readonly runtime: string;
  /** The folder that holds dist/hook.js. */
  readonly extension: string;
  /** npm runs nothing when it removes a package, so one that is gone may not have been meant to go. */
  readonly isPackage?: boolean;
}

/** An installation as the launcher lists it. */
export interface Listed extends Installation {
  /** Empty, and so the oldest, in the launcher of release 0.1.0. */
  readonly release: string;
  /** A home folder can be shared by several. */
  readonly machine: string;
}

/** A Mac's host name changes with its network, so every Mac has this name. */
export const ANY_MAC = 'macOS';
export const machineName = (): string => (process.platform === 'darwin' ? ANY_MAC : hostname());

const isInFlatpak = ({ runtime }: Installation): boolean => runtime.startsWith('/app/');
const isInAppImage = ({ runtime }: Installation): boolean => runtime.includes('/.mount_');

/**
 * What runs the hook in place of a runtime that is seen only inside a Flatpak, or only while an AppImage is open. The
 * agent's PATH is not searched, since it may lead into the workspace.
 */
export const spareRuntimes = (each: Installation): string[] =>
  isInFlatpak(each) || isInAppImage(each) ? ['/usr/local/bin/node', '/usr/bin/node'] : [];

export const hookOf = ({ extension }: Installation): string => join(extension, 'dist', 'hook.js');

export function releaseOf({ extension }: Installation): string {
  return textOf(readFields(join(extension, 'package.json'))?.version) ?? '';
}

/**
 * The text before and after the last version in a path. Editors and Node's version managers put an update in a folder
 * whose name differs only there.
 */
export function aroundVersion(path: string): readonly [string, string] | undefined {
  const [, before, after = ''] = /^(.*[\\/][^\\/]*?)\d+\.\d+\.\d+[^\\/]*([\\/].*)$/s.exec(path) ?? [];
  return before === undefined ? undefined : [before, after];
}

/** The file, or else the latest that an update has put in its place. The launcher does the same. */
function locate(path: string): string | undefined {
  const timeOf = (file: string): number | undefined => attempt(() => statSync(file).mtimeMs);
  if (timeOf(path) !== undefined) return path;
  const [before, after = ''] = aroundVersion(path) ?? [];
  if (before === undefined) return undefined;
  const parent = dirname(`${before}0`);
  return (attempt(() => readdirSync(parent)) ?? [])
    .map((name) => join(parent, name) + after)
    .filter((file) => aroundVersion(file)?.[0] === before && timeOf(file) !== undefined)
    .sort((a, b) => Number(timeOf(b)) - Number(timeOf(a)))[0];
}

/** Where it is now, if it can still run. */
export function located(listed: Listed): Listed | undefined {
  const runtime = [listed.runtime, ...spareRuntimes(listed)].map(locate).find(Boolean);
  const hook = locate(hookOf(listed));
  return runtime && hook ? { ...listed, runtime, extension: dirname(dirname(hook)) } : undefined;
}

/** Whether they differ at most in their version. */
export function areVersionsOfOne(a: Installation, b: Installation): boolean {
  const withoutVersion = (each: Installation): string => aroundVersion(hookOf(each))?.join('*') ?? hookOf(each);
  return withoutVersion(a) === withoutVersion(b);
}

function newestFirst(a: Listed, b: Listed): number {
  const numbers = ({ release }: Listed): string => release.replace(/[-+].*/s, '');
  return numbers(b).localeCompare(numbers(a), 'en', { numeric: true });
}

/** Adds `own`, and drops what is gone. Equals keep their order, so two writers come to the same list. */
export function merged(listed: readonly Listed[], own: Installation): Listed[] {
  const { runtime, extension, isPackage } = own;
  const mine: Listed = { runtime, extension, isPackage, release: releaseOf(own), machine: machineName() };
  const kept = listed.flatMap((each) => {
    const now = located(each);
    // An update in place changes the release.
    if (now) return { ...now, release: now.release && releaseOf(now) };
    // A Flatpak does not see the system's programs.
    return each.machine === mine.machine && !isInFlatpak(own) ? [] : each;
  });
  const all = kept.some((each) => each.extension === extension) ? [...kept, mine] : [mine, ...kept];
  return [...new Map(all.map((each) => [each.extension, each])).values()].sort(newestFirst);
}
