import { hostEntry } from '../../policy/hosts';
import type { Connection } from './proxy';

/** A command that is running, as far as hosts go. */
export interface Connecting {
  readonly command: string;
  /** The hosts that it, or a command beside it, was refused. */
  readonly refused: Set<string>;
}

/** Asks the policy, and the person if need be. The signal withdraws the card. */
export type AskAboutHost = (
  connection: Connection,
  commands: readonly string[],
  signal: AbortSignal,
) => Promise<boolean>;

interface Question {
  readonly answer: Promise<boolean>;
  readonly withdrawal: AbortController;
  /** Those that were running when it came up. None, for a process in the background. */
  readonly commands: readonly Connecting[];
  isAnswered?: boolean;
}

/** An install makes hundreds of connections. They share one decision, and one entry in the log, for this long. */
const ALLOWED_MS = 10_000;
const MAX_CARDS = 10;

/** Makes one question of all a session's connections to a host. A refusal lasts until the command ends. */
export class HostAnswers {
  private readonly questions = new Map<string, Question>();
  private readonly allowedUntil = new Map<string, number>();

  constructor(
    private readonly ask: AskAboutHost,
    private readonly running: ReadonlySet<Connecting>,
  ) {}

  async mayConnect(connection: Connection): Promise<boolean> {
    const entry = hostEntry(connection.host, connection.port);
    const key = `${connection.host} ${connection.port}`;
    while ((this.allowedUntil.get(key) ?? 0) < Date.now()) {
      // One entry covers ports 80 and 443, which the policy can tell apart, so each is decided in its turn.
      const question = this.questions.get(entry) ?? this.raise(entry, key, connection);
      if (await question?.answer) continue;
      for (const { refused } of this.running) refused.add(entry);
      return false;
    }
    return true;
  }

  /** Withdraws the cards and forgets the refusals of commands that have ended. */
  tidy(hasProcesses: boolean): void {
    for (const [entry, { commands, withdrawal }] of this.questions) {
      if (commands.length > 0 ? commands.some((each) => this.running.has(each)) : hasProcesses) continue;
      this.questions.delete(entry);
      // A command that gave up waiting was refused too.
      for (const { refused } of commands) refused.add(entry);
      withdrawal.abort();
    }
  }

  /** The policy may have changed, or a new command may deserve a new answer. */
  forgetAnswers(): void {
    this.allowedUntil.clear();
    for (const [entry, { isAnswered }] of this.questions) if (isAnswered) this.questions.delete(entry);
  }

  private raise(entry: string, key: string, connection: Connection): Question | undefined {
    if ([...this.questions.values()].filter(({ isAnswered }) => !isAnswered).length >= MAX_CARDS) return undefined;
    const withdrawal = new AbortController();
    const commands = [...this.running];
    const texts = commands.map(({ command }) => command);
    const settle = (isAllowed: boolean): boolean => {
      question.isAnswered = true;
      if (!isAllowed) return false;
      this.allowedUntil.set(key, Date.now() + ALLOWED_MS);
      if (this.questions.get(entry) === question) this.questions.delete(entry);
      return true;
    };
    const answer = this.ask(connection, texts, withdrawal.signal).then(settle, () => settle(false));
    const question: Question = { answer, withdrawal, commands };
    this.questions.set(entry, question);
    return question;
  }
}
