import { below } from '../paths/path';

/** The root, the folders of the system and the big ones in them, and anybody's home folder. */
const SYSTEM = [
  /^\/(?:bin|boot|dev|etc|home|lib\w*|media|mnt|opt|proc|root|run|sbin|snap|srv|sys|usr|var)?$/,
  /^\/(?:applications|library|private|system|users|volumes)$/i,
  /^\/(?:bin|boot|etc|home|lib\w*|sbin|usr|system|users)\/[^/]+$/i,
  /^(?:\/private)?\/(?:etc|var|var\/(?:db|lib|log|spool))$/,
  /^\/?[a-z]:(?:\/(?:windows(?:\/(?:system32|syswow64))?|program files(?: \(x86\))?|programdata|users(?:\/[^/]+)?)?)?$/i,
  /^\/mnt\/[a-z](?:\/(?:windows|users(?:\/[^/]+)?))?$/i,
];

/** The root, a system folder, or a home folder. */
export function isSystemOrHome(path: string, home: string): boolean {
  return below(path, home, true) !== undefined || SYSTEM.some((pattern) => pattern.test(path));
}

export function isDisk(path: string): boolean {
  return /^\/dev\/(?:[shv]d[a-z]|xvd[a-z]|nvme\d|mmcblk\d|r?disk|md\/?\d|dm-\d|mapper\/|loop\d|root$|k?mem$)/.test(
    path,
  );
}

/** Takes the word as written, since `\\.\C:` cannot be resolved like a path. */
export function isWindowsDisk(word: string): boolean {
  return /^[\\/]{2}\.[\\/](?:physicaldrive\d+|[a-z]:)$/i.test(word);
}
