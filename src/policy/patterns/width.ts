import type { Program, Table } from '../../shell/table/program';
import { PROGRAMS } from '../../shell/programs';
import { programName } from '../../shell/word';

const list = (names: string): readonly string[] => names.split(/,\s*/);

/** Each program or subcommand in the tables, as its words, with its row. */
function rowsIn(table: Table, before = ''): [string, Program][] {
  return Object.entries(table).flatMap(([names, row]) =>
    names
      .split(/[ |]/)
      .flatMap((name): [string, Program][] => [[before + name, row], ...rowsIn(row.sub ?? {}, `${before}${name} `)]),
  );
}

let known: readonly [string, Program][] | undefined;

/** They run the program or the script that follows them, so a pattern is as wide as what it names next. */
function launchers(): readonly [string, Program][] {
  return (known ??= rowsIn(PROGRAMS).filter(([, { runs, script }]) => runs ?? script));
}

/** They run a package's binary that is named in place of a script. */
const BINARY_RUNNERS = list('pnpm, yarn, yarn run, bun, bun run');

/** Interpreters of which the tables do not say which script they run. */
const INTERPRETERS = list('bun run, go run, r, java');

/** Any argument that is added can be a program or code, whatever the pattern already spells out. */
const UNBOUNDED = list(`sudo, doas, su, pkexec, runas, eval, cmd, wsl, start, start-process, invoke-expression, iex,
  invoke-command, ssh, chroot, nsenter, unshare, flock, strace, ltrace, script, parallel, hyperfine, concurrently, entr,
  nodemon, watchexec, nx exec, composer exec, vercel env run, netlify dev:exec, heroku local:run,
  coverage run, tsx watch, tmux, screen, at, crontab, systemd-run, trap, alias, awk, gawk, mawk, vi, vim, nvim, emacs, gdb, lldb, sqlite3,
  deno eval, deno repl, bun repl, bun exec, yarn workspaces foreach, lerna exec, conda run, mamba run, micromamba run, direnv exec, rustup run, nix run, nix shell, nix develop, nix-shell,
  docker run, docker exec, docker compose run, docker compose exec, docker-compose run, docker-compose exec, podman run,
  nerdctl run, nerdctl exec, oc exec, lxc exec, multipass exec, devcontainer exec, ddev exec, distrobox enter, toolbox run,
  vagrant ssh, lando ssh, fly ssh, gcloud compute ssh, adb shell, heroku run, rails runner, php artisan tinker, wp eval,
  runuser, setpriv, bwrap, dbus-run-session, perf record, guix shell, tox exec, dune exec, npm explore, dotenv run,
  saml2aws exec, summon, envconsul, podman exec, kubectl exec, kubectl run, git bisect run, git submodule foreach, git filter-branch, claude, codex, gemini,
  copilot, opencode, aider, goose, amp, droid, cursor-agent`);

/** Python modules that run the code or program that they are given. */
const RUNNING_MODULES = list('pdb, timeit, runpy, code, cprofile, profile, trace, coverage, ipython');

/** Programs of many subcommands, of which some change or publish things. */
const SUITES = list(`git, gh, glab, hg, svn, cargo, go, pip, dotnet, mvn, mvnw, gradle, gradlew, make, just, task, gem,
  composer, brew, apt, apt-get, helm, terraform, aws, gcloud, az, systemctl, npm run, pnpm run, yarn run, mise run`);

/** With one of these first, a program does nothing else. */
const ABOUT_ITSELF = /^--(version|help)$/;

/** Options that come before a subcommand and take a value. */
const PLACE_OPTION =
  /^(-[CFRfp]|--(git-dir|work-tree|filter|dir|directory|cwd|prefix|workspace|project|repo|context|file))$/;

/** The words without the options that stand before a subcommand, as in `git -C web status`. */
export function withoutLeadingOptions(words: readonly string[]): readonly string[] {
  let at = 0;
  while (words[at]?.startsWith('-')) at += PLACE_OPTION.test(words[at] ?? '') ? 2 : 1;
  return words.slice(at);
}

interface Pattern {
  readonly words: readonly string[];
  /** The text of a last word that ends in `*`. */
  readonly stem: string;
}

function read(pattern: string): Pattern {
  const words = pattern.replace(/["']/g, '').split(/\s+/).filter(Boolean);
  const stem = words.at(-1)?.endsWith('*') ? words.pop()?.replace(/\*+$/, '') : undefined;
  return { words, stem: stem ?? '' };
}

/** The words after a table's entry: none if the pattern stops short of it, and `undefined` if it is another command. */
function after(entry: string, { words, stem }: Pattern): readonly string[] | undefined {
  let rest = words;
  for (const [index, name] of entry.split(' ').entries()) {
    // The word before the name may be the value of an option that is not known, as in `op --account a run`.
    const next = index === 0 ? rest : withoutLeadingOptions(rest);
    const [word, ...others] = next.length < rest.length && next[1] === name ? next.slice(1) : next;
    // A relative folder, as in `./scripts/*`, holds the project's own programs.
    const start = index === 0 && /^[/~]|^[^/]*$/.test(stem) ? programName(stem) : stem;
    if (word === undefined) return name.startsWith(start) ? [] : undefined;
    if ((index === 0 ? programName(word) : word) !== name) return undefined;
    rest = others;
  }
  return rest;
}

/** `skip` operands of the launcher's own come before the program. */
function launchesAnything(rest: readonly string[], stem: string, skip = 0): boolean {
  const program = rest.findIndex((word) => !/^-|=/.test(word) && (skip > 0 || !/^\d/.test(word)));
  if (program < 0) return true;
  // The word after an option may be that option's value, and then the program is still to come.
  const mayBeValue = /^-(?!-?$|y$|-yes$|-no-)[^=]*$/.test(rest[program - 1] ?? '');
  const later = (left: number): boolean => launchesAnything(rest.slice(program + 1), stem, left);
  return (skip > 0 ? later(skip - 1) : isOpen({ words: rest.slice(program), stem })) || (mayBeValue && later(skip));
}

function startsOpenBinary(rest: readonly string[], stem: string): boolean {
  const [first, ...others] = withoutLeadingOptions(rest);
  if (first === 'workspace') return isOpen({ words: ['yarn', ...others.slice(1)], stem });
  // These usual names of scripts are no binary's.
  return first !== undefined && !/^(start|watch)$/.test(first) && isOpen({ words: [first, ...others], stem });
}

function interpretsAnything(rest: readonly string[], stem: string): boolean {
  const [first, second] = rest;
  if (first === undefined) return !/^[^-/].*\//.test(stem);
  if (first === '-m') return second === undefined || RUNNING_MODULES.includes(second.toLowerCase());
  if (/^(-jar|-file)$/i.test(first)) return second === undefined;
  if (/^(-version|-V|--test|--check)$/.test(first)) return false;
  if (/^-[uBOx]$/.test(first)) return interpretsAnything(rest.slice(1), stem);
  return first.startsWith('-') || first.startsWith('/dev/');
}

function isOpen(pattern: Pattern): boolean {
  const { words, stem } = pattern;
  if (ABOUT_ITSELF.test(words[1] ?? '')) return false;
  if (/^\w+=/.test(words[0] ?? '')) return isOpen({ words: words.slice(1), stem });
  const some = (table: readonly string[], test: (rest: readonly string[], stem: string) => boolean): boolean =>
    table.some((entry) => {
      const rest = after(entry, pattern);
      return rest !== undefined && test(rest, stem);
    });
  // Bare `git` reaches `git bisect run` too, but what people need to hear is that it covers all of git.
  if (words[0] === 'git' && withoutLeadingOptions(words.slice(1)).length === 0) return false;
  return (
    some(UNBOUNDED, () => true) ||
    launchers().some(([entry, { runs, skip }]) =>
      some([entry], (rest) => (runs ? launchesAnything(rest, stem, skip) : interpretsAnything(rest, stem))),
    ) ||
    some(BINARY_RUNNERS, startsOpenBinary) ||
    some(INTERPRETERS, interpretsAnything)
  );
}

/** Past this many words a pattern is not looked into, and counts as wide. */
const MOST_WORDS = 200;

/** The pattern covers a shell, an interpreter or a launcher without saying what it runs. */
export function runsAnything(pattern: string): boolean {
  const parsed = read(pattern);
  return pattern.trim() !== '' && (parsed.words.length > MOST_WORDS || isOpen(parsed));
}

/** A sentence for a pattern that is as wide as `git *`, or that covers a program that can run any other. */
export function widthWarning(pattern: string): string | undefined {
  const text = pattern.trim();
  if (text === '') return undefined;
  if (/^\*+$/.test(text)) return 'This covers every command.';
  if (runsAnything(text)) return 'This lets an agent run any program or code without a card.';
  const parsed = read(text);
  if (parsed.words.length === 0 && !parsed.stem.includes('/')) {
    return `This covers every program whose name starts with "${parsed.stem}".`;
  }
  const suite = SUITES.find((entry) => {
    const rest = parsed.stem === '' ? after(entry, parsed) : undefined;
    return rest && !ABOUT_ITSELF.test(parsed.words[1] ?? '') && withoutLeadingOptions(rest).length === 0;
  });
  return suite && `This covers every ${suite} command, also those that change or publish things.`;
}
