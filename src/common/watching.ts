import { unwatchFile, watchFile, type StatsListener } from 'node:fs';

/** Gives a function that sets which files are watched. It polls, so neither a file nor its folder need exist. */
export function fileWatcher(interval: number, listener: StatsListener): (files: readonly string[]) => void {
  let watched = new Set<string>();
  return (files) => {
    const wanted = new Set(files);
    for (const file of watched) if (!wanted.has(file)) unwatchFile(file, listener);
    for (const file of wanted) if (!watched.has(file)) watchFile(file, { interval, persistent: false }, listener);
    watched = wanted;
  };
}
