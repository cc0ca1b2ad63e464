// The .NET types, methods and properties that are known to change nothing, and the methods that destroy files.
import type { FileAccess } from '../part';
import { setOf } from '../word';

/** Converting a value to one of these opens and runs nothing. */
const TYPES = setOf(`string char int int32 int64 long double decimal float single byte bool boolean array object void
  datetime timespan version guid regex hashtable ordered pscustomobject math stringcomparison stringsplitoptions`);

const STATIC_MEMBERS = new Map(
  Object.entries({
    math: /./,
    datetime: /./,
    timespan: /./,
    guid: /./,
    stringcomparison: /./,
    stringsplitoptions: /./,
    int: /^(?:parse|m..value)$/,
    string: /^(?:join|concat|format|empty|equals|isnullor\w+)$/,
    regex: /^(?:match|matches|ismatch|escape|split|replace)$/,
    environment: /^(?:newline|osversion|processorcount)$/,
    'io.path': /^(?:combine|get(?:filename|filenamewithoutextension|extension|directoryname|relativepath))$/,
    'text.encoding': /^(?:utf8|ascii|unicode)$/,
    'text.utf8encoding': /^new$/,
  }),
);

/** Of text, numbers, dates and lists. `Replace` is not among them, since a file has one that moves it. */
const METHODS = setOf(`tostring trim trimstart trimend tolower toupper tolowerinvariant toupperinvariant split substring
  contains containskey startswith endswith indexof lastindexof padleft padright equals compareto tochararray
  getenumerator adddays addhours addminutes addseconds touniversaltime`);

/** They hold a name, a number or a date, whatever object has them. None is also a method's name. */
const PLAIN_PROPERTIES = setOf(`name fullname basename extension directoryname length count mode attributes
  lastwritetime creationtime psiscontainer path filename linenumber line hash source version commandtype modulename id
  processname cpu ws pm workingset workingset64 handles starttime responding mainwindowtitle`);

/** What a method does with the file that it is called on, or with its first argument if it is static. */
const FILE_METHODS: readonly (readonly [RegExp, FileAccess])[] = [
  [/^delete(?:file|directory)?$/, 'remove'],
  [/^writeall/, 'overwrite'],
  [/^appendall/, 'change'],
];

const typeName = (written: string): string => written.toLowerCase().replace(/^system\./, '');

export const isPlainType = (name: string): boolean => TYPES.has(typeName(name).replace(/\[\]$/, ''));

export const isPlainMethod = (name: string): boolean => METHODS.has(name);

export const isPlainProperty = (name: string): boolean => PLAIN_PROPERTIES.has(name.toLowerCase());

export function isPlainStatic(type: string, member: string): boolean {
  return STATIC_MEMBERS.get(typeName(type))?.test(member) ?? false;
}

export function fileAccessOf(method: string): FileAccess | undefined {
  return FILE_METHODS.find(([names]) => names.test(method))?.[1];
}
