import { risk, use, WHY } from '../../table/effects';
import { type Arguments, has } from '../../table/flags';
import type { Program, ProgramContext, Table } from '../../table/program';
import { reader } from '../../table/rows';
import { UNKNOWN } from '../../word';

const DEMANGLE = '-C|--demangle --no-demangle';

/** `@FILE` stands for the arguments in that file, even in the place of a flag's value. */
function argumentFiles({ operands, flags }: Arguments, context: ProgramContext): void {
  for (const word of [...operands, ...flags.map(({ value = '' }) => value)]) {
    if (!word.startsWith('@')) continue;
    use(context, word.slice(1), 'read');
    risk(context, '@FILE', WHY.ARGUMENTS_FROM_FILE);
  }
}

const binutil = (more: Program): Program => reader({ inspect: argumentFiles, ...more });

/** Programs that show what is in compiled files, in the versions of GNU, LLVM and macOS. ldd may run the file. */
export const BINUTILS: Table = {
  'strings llvm-strings': binutil({
    flags: '-a|--all -d|--data -f|--print-file-name -o -w|--include-all-whitespace',
    values: '-n|--bytes -t|--radix -e|--encoding -T|--target -U|--unicode -s|--output-separator -arch',
  }),
  'nm llvm-nm': binutil({
    flags: `-A|-o|--print-file-name -a|--debug-syms -B -D|--dynamic -g|--extern-only -j|--just-symbols -l|--line-numbers -m
      -n|-v|--numeric-sort -p|--no-sort -P|--portability -r|--reverse-sort -S|--print-size -s|--print-armap
      -u|--undefined-only -U|--defined-only -W|--no-weak -x --size-sort --special-syms --synthetic --quiet
      --with-symbol-versions --without-symbol-versions ${DEMANGLE}`,
    values: '--format -t|--radix --target -arch',
    attached: '-f',
    reads: '--plugin',
    risky: { '--plugin': WHY.LOADS_CODE },
  }),
  'objdump llvm-objdump': binutil({
    flags: `-a|--archive-headers -d|--disassemble -D|--disassemble-all -f|--file-headers -F|--file-offsets -g|--debugging
      -h|--section-headers|--headers -i|--info -l|--line-numbers -p|--private-headers -r|--reloc -R|--dynamic-reloc
      -s|--full-contents -S|--source|--source-comment -t|--syms -T|--dynamic-syms -x|--all-headers -w|--wide
      -z|--disassemble-zeroes -m -EB -EL --macho --no-addresses --prefix-addresses --show-raw-insn --no-show-raw-insn
      --no-leading-addr --visualize-jumps --special-syms --disassemble-symbols --x86-asm-syntax ${DEMANGLE}`,
    values: `-b|--target -j|--section -M|--disassembler-options --architecture --start-address --stop-address --adjust-vma
      --insn-width --endian --disassembler-color`,
    attached: '-W|--dwarf',
    inspect: (args, context) => {
      argumentFiles(args, context);
      // It prints the source files that the compiled file names.
      if (has(args, '-S')) use(context, UNKNOWN, 'read');
    },
  }),
  'readelf llvm-readelf': binutil({
    flags: `-a|--all -h|--file-header -l|--program-headers|--segments -S|--sections|--section-headers -g|--section-groups
      -t|--section-details -s|--symbols|--syms -e|--headers -n|--notes -r|--relocs -u|--unwind -d|--dynamic
      -V|--version-info -A|--arch-specific -D|--use-dynamic -z|--decompress -c|--archive-index -I|--histogram -W|--wide
      -T|--silent-truncation --dyn-syms ${DEMANGLE}`,
    values: '-x|--hex-dump -p|--string-dump -R|--relocated-dump --dwarf-depth --dwarf-start',
    attached: '-w|--debug-dump',
  }),
  'size llvm-size': binutil({
    flags: '-A -B -G -d -l -m -o -x -t|--totals --common',
    values: '--format --radix --target -arch',
  }),
  'otool llvm-otool': binutil({
    flags: '-a -C -d -D -f -G -h -I -j -l -L -m -o -P -r -S -t -v -V -x -X -chained_fixups -dyld_info',
    values: '-arch -p -s',
  }),
  addr2line: binutil({
    operands: 'text',
    flags: `-a|--addresses -f|--functions -s|--basenames -i|--inlines -p|--pretty-print ${DEMANGLE}`,
    values: '-j|--section -b|--target',
    reads: '-e|--exe',
  }),
  'c++filt': binutil({
    operands: 'text',
    flags: '-_|--strip-underscore -n|--no-strip-underscore -p|--no-params -t|--types -i|--no-verbose',
    values: '-s|--format',
  }),
};
