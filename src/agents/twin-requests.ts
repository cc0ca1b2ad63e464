// Where an administrator has installed the hook and the person has connected too, every event arrives twice. The
// person's hook cannot just stand down, because only a request shows that the agent really runs the other.
import { EMPTY_REPLY, type HookReply, type HookRequest } from '../bridge/message';
import { RecentValues } from '../common/recent-values';

/** An agent starts its hooks together, or the second as soon as the first has ended. */
const TWIN_MS = 30_000;

interface First {
  readonly reply: Promise<HookReply>;
  /** When no twin is expected any more. */
  until: number;
}

export class TwinRequests {
  private readonly firsts = new RecentValues<First>();

  /**
   * Has `answer` reply to the first of two requests with one key. Once it has waited for a decision, it may name the
   * keys under which a second hook would see the call with its input changed.
   */
  once(
    { agent, event, managed = false }: HookRequest,
    key: string,
    answer: (alsoAs: (key: string) => void) => Promise<HookReply>,
  ): Promise<HookReply> {
    const slot = (isManaged: boolean, each: string): string => `${String(isManaged)} ${agent} ${event} ${each}`;
    const twin = this.firsts.take(slot(!managed, key));
    if (twin && Date.now() < twin.until) {
      twin.until = 0;
      // The person's hook may not pass its reply on, so the administrator's always has it.
      return managed ? twin.reply : Promise.resolve(EMPTY_REPLY);
    }
    const expect = (each: string): void => this.firsts.put(slot(managed, each), first);
    const first: First = { until: Infinity, reply: answer(expect) };
    expect(key);
    return first.reply.finally(() => (first.until = Math.min(first.until, Date.now() + TWIN_MS)));
  }
}
