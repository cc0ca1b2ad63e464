// One session as Markdown, for a pull request.
import { resolve } from 'node:path';
import { containsPath, realPath, relativePath } from '../common/paths';
import { count, escapeControls } from '../common/text';
import { isEdit, subjectOf } from '../policy/action';
import { GAP, type LogEntry } from './entry';
import { isRefusedCorrection, resultOf } from './result';
import { DECISION_FILTERS } from './search';

/** What an action's snapshot shows. */
export interface Changed {
  readonly paths: readonly string[];
  readonly undone: boolean;
}

// With these, a summary fits in the 65,536 characters of a pull request.
const MAX_ROWS = 50;
const MAX_TEXT = 160;

/** A code span, in which nothing is a link, a mention or HTML. All text from the log goes into one. */
function code(text: string): string {
  const characters = Array.from(escapeControls(text));
  const line = characters.length > MAX_TEXT ? characters.slice(0, MAX_TEXT).join('') + GAP : characters.join('');
  // The shortest run that the text lacks, since GitHub takes no more than 80 backticks for a fence.
  const runs = new Set(line.match(/`+/g));
  let fence = '`';
  while (runs.has(fence)) fence += '`';
  return /^[ `]|[ `]$|^$/.test(line) ? `${fence} ${line} ${fence}` : fence + line + fence;
}

/** A list in which equal rows are counted together. */
class Section {
  private readonly rows = new Map<string, { readonly notes: Map<string, number>; readonly last: string }>();
  private leftOut = 0;

  constructor(private readonly title: string) {}

  add(subject: string, note: string): void {
    const notes = this.rows.get(subject)?.notes ?? new Map<string, number>();
    if (notes.size === 0 && this.rows.size >= MAX_ROWS) this.leftOut++;
    else this.rows.set(subject, { notes: notes.set(note, (notes.get(note) ?? 0) + 1), last: note });
  }

  lines(): string[] {
    const rows = [...this.rows].map(([subject, { notes, last }]) => {
      const all = [...notes].map(([note, times]) => (times > 1 ? `${note} ${count(times, 'time')}` : note));
      return `- ${subject}: ${all.join(', ')}${notes.size > 1 ? ` (last: ${last})` : ''}`;
    });
    if (this.leftOut > 0) rows.push(`- and ${this.leftOut.toLocaleString('en')} more`);
    return ['', `### ${this.title}`, '', ...(rows.length > 0 ? rows : ['None.'])];
  }
}

/** From the workspace folder, if the path is inside it. */
function shortPath(path: string, { folder, action }: LogEntry): string {
  if (folder === undefined) return path;
  const whole = resolve(action.cwd ?? folder, path);
  const top = [folder, realPath(folder)].find((each) => containsPath(each, whole));
  return top === undefined ? path : relativePath(top, whole) || '.';
}

function subjectIn(entry: LogEntry): string {
  const { action } = entry;
  if (action.kind === 'command') return code(action.command);
  const subject = 'paths' in action ? action.paths.map((path) => shortPath(path, entry)).join(', ') : subjectOf(action);
  return `${action.kind} ${code(subject)}`;
}

function endOf({ succeeded, by }: LogEntry): string {
  if (typeof succeeded === 'boolean') return succeeded ? 'succeeded' : 'failed';
  return by === 'nobody' ? 'left to the agent' : 'allowed';
}

function answerTo(entry: LogEntry): string {
  const result = resultOf(entry);
  if (result === 'allowed' && entry.amended) return 'changed and allowed';
  return result === 'automatic' || result === 'passed' ? 'allowed by the policy' : result;
}

function deniedBy({ by, verdict: { reasons } }: LogEntry): string {
  const { rule } = reasons.find(({ limit }) => limit) ?? reasons[0] ?? {};
  if (by === 'person') return 'by the person';
  return rule === undefined ? 'by the policy' : `by the rule ${code(rule)}`;
}

const utc = (time: number): string => new Date(time).toISOString().slice(0, 16).replace('T', ' ');

/** Takes a session's entries, oldest first. */
export class Summary {
  private readonly files = new Section('Files changed');
  private readonly ran = new Section('Commands and tools');
  private readonly asked = new Section('Asked');
  private readonly denied = new Section('Denied');
  private readonly counts = { calls: 0, asked: 0, denied: 0, failed: 0 };
  private readonly branches = new Set<string>();
  private first: LogEntry | undefined;
  private end = 0;

  add(entry: LogEntry, changed?: Changed): void {
    if (isRefusedCorrection(entry)) return;
    this.first ??= entry;
    this.end = entry.time;
    this.counts.calls++;
    if (entry.branch !== undefined && this.branches.size < 10) this.branches.add(entry.branch);
    if (entry.succeeded === false) this.counts.failed++;
    if (DECISION_FILTERS.ask(entry)) {
      this.counts.asked++;
      this.asked.add(subjectIn(entry), answerTo(entry));
    }
    if (DECISION_FILTERS.deny(entry)) {
      this.counts.denied++;
      this.denied.add(subjectIn(entry), deniedBy(entry));
    }
    if (entry.decision === 'allow') this.addAllowed(entry, changed);
  }

  markdown(): string {
    const { first, counts } = this;
    if (!first) return '';
    const branches = this.branches.size > 0 ? ` on ${[...this.branches].map(code).join(', ')}` : '';
    return [
      `## Session ${code(first.session)}`,
      '',
      `${code(first.agent)}${branches}, ${utc(first.time)} to ${utc(this.end)} UTC. ` +
        `${count(counts.calls, 'call')}: ${counts.asked} asked, ${counts.denied} denied, ${counts.failed} reported as failed.`,
      ...[this.files, this.ran, this.asked, this.denied].flatMap((section) => section.lines()),
      '',
      `Reads are listed only if asked or denied. A command's files are listed only while Countersign has its snapshot. ${GAP} stands for text left out.`,
    ].join('\n');
  }

  private addAllowed(entry: LogEntry, changed: Changed | undefined): void {
    const { action } = entry;
    if (!isEdit(action) && !['read', 'search', 'note', 'plan'].includes(action.kind))
      this.ran.add(subjectIn(entry), endOf(entry));
    const edited = isEdit(action) && entry.succeeded !== false ? action.paths : [];
    const isCertain = changed !== undefined || entry.succeeded === true || entry.by !== 'nobody';
    const how = action.kind === 'command' ? 'changed by a command' : action.kind === 'delete' ? 'deleted' : 'edited';
    const note = changed?.undone ? `${how} and undone` : isCertain ? how : 'edit left to the agent';
    for (const path of changed?.paths ?? edited) this.files.add(code(shortPath(path, entry)), note);
  }
}
