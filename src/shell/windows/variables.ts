/** Variables of the environment whose value is the same on nearly every machine, in lower case. */
export const WINDOWS_VARIABLES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    systemdrive: 'C:',
    systemroot: 'C:\\Windows',
    windir: 'C:\\Windows',
    programfiles: 'C:\\Program Files',
    programdata: 'C:\\ProgramData',
  }),
);
