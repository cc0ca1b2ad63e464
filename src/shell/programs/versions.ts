import { has } from '../table/flags';
import { type Program, query, reporter, type Table } from '../table/program';

/** A tool that is read-only when it is given one of these flags and nothing else. */
export function versioned(flags: string): Program {
  const names = flags.split(' ').map((spellings) => spellings.replace(/\|.*/, ''));
  return {
    style: 'exact',
    flags,
    readOnly: (args) =>
      args.operands.length === 0 &&
      args.flags.length === 1 &&
      has(args, ...names) &&
      args.flags[0]?.value === undefined,
  };
}

export const VERSIONED = versioned('--version');

const installed = reporter({ flags: '--installed -v|--verbose' });

/** Tools of which only the forms that tell a version, or what is installed, are known. */
export const VERSIONS: Table = {
  java: { ...versioned('-version --version'), style: 'single-dash' },
  'kotlinc ffmpeg ffprobe xcodebuild': { ...versioned('-version'), style: 'single-dash' },
  'cmake ctest ninja meson swiftc ghc protoc gdb lldb ld as ar': VERSIONED,
  zig: { sub: { version: query } },
  'xcode-select': versioned('-p|--print-path -v|--version'),
  'pkg-config pkgconf': reporter({
    style: 'exact',
    flags: `--modversion --cflags --cflags-only-I --libs --libs-only-L --libs-only-l --static --exists --list-all
      --print-errors --print-requires --print-variables`,
    values: '--variable --atleast-version',
    // A package may be given as the path of its file.
    operands: 'read',
  }),
  'pyenv rbenv nodenv': {
    ...VERSIONED,
    sub: { 'version versions which root prefix': reporter({ flags: '--bare' }), exec: { runs: 'runner' } },
  },
  rustup: {
    ...versioned('--version|-V'),
    sub: {
      show: { ...installed, sub: { 'active-toolchain home profile': installed } },
      which: query,
      'toolchain target component': { sub: { list: installed, 'install add': { network: true } } },
      'install update check': { network: true },
    },
  },
};
