import { setOf } from './word';

/** Variables that change how a program reports or which target it builds for, and never what it runs. */
const HARMLESS = setOf(`
  CI TZ LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME TERM COLUMNS LINES
  NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE DEBUG VERBOSE LOG_LEVEL NODE_ENV NODE_NO_WARNINGS
  RUST_BACKTRACE RUST_LOG RUST_TEST_THREADS CARGO_TERM_COLOR CGO_ENABLED GOOS GOARCH GOMAXPROCS
  PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONIOENCODING PYTHONUTF8 GIT_TERMINAL_PROMPT
`);

/** These switch off a pager or an editor. */
const SWITCHED_OFF = /^(?:(?:GIT_|GH_)?PAGER=(?:cat)?|GIT_EDITOR=(?:true|:))$/;

/** Takes `NAME=value`. */
export function isHarmlessAssignment(word: string): boolean {
  // zsh evaluates the value of a numeric variable, such as COLUMNS.
  return (HARMLESS.has(word.slice(0, word.indexOf('='))) && !word.includes('[')) || SWITCHED_OFF.test(word);
}

/** A name that scripts use for themselves, which neither the shell nor other programs read. */
export function isPlainVariable(name: string): boolean {
  if (/^(?:(?:cd|f|man|mail|module_)?path|\w+_functions|histchars|r?prompt|\w+_proxy|npm_config_\w+)$/.test(name))
    return false;
  return /^(?:[a-z_][a-z\d_]*|[A-Z]|FILE|DIR|NAME|ITEM|LINE|PKG)$/.test(name);
}
