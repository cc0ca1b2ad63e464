// Turns the panel's state into rows, and keys into the panel's messages. It decides nothing about a call.
import { messageOf } from '../../common/errors';
import { count } from '../../common/text';
import type { CardView } from '../../views/card';
import { fieldsOf } from '../../views/draft';
import type { PanelMessage } from '../../views/messages';
import type { PanelState } from '../../views/panel';
import { cardPage, outsidePage } from './card-pages';
import { frameOf, keyRows, type Frame, type KeyHint } from './frame';
import { KeyGuard } from './guard';
import type { Key } from './keys';
import { offerPage, previewRequest } from './offer-page';
import { consentPage, pausePage, questionPage, type Question } from './other-pages';
import { isMenu, menuAction, menuPage, overviewPage } from './overview';
import type { KeyAction, DialogName, Effect, Page } from './page';
import { Queue } from './queue';
import { bold, clip, dim, styled, warning, wrap } from './text';
import { Typing } from './typing';

const FIELD_ROWS = 5;
const NOTICE_ROWS = 4;
const TOO_SOON = 'That key came too soon after a change or another key. Press it again.';
const GONE = 'The card that you were typing for no longer waits.';

const opensMenu = (effect: Effect): boolean => 'open' in effect && isMenu(effect.open);

export interface FrontEndOptions {
  readonly panel: { readonly state: PanelState; send(message: PanelMessage): Promise<void> };
  /** For display. */
  readonly folder: string;
  redraw(): void;
  /** Something new holds up an agent. */
  announce(): void;
  quit(): void;
}

export class FrontEnd {
  private readonly queue = new Queue();
  private readonly guard = new KeyGuard(() => this.options.redraw());
  private readonly questions: (Question & { answer(yes: boolean): void })[] = [];
  /** `item` is what was shown when it opened. */
  private dialog: { readonly name: DialogName; readonly item?: string } | undefined;
  private typing: Typing | undefined;
  private wantsOverview = false;
  /** From the runtime. They stay until the next answer, or Escape. */
  private notices: string[] = [];
  /** About the last key. */
  private hint: string | undefined;
  /** What is on the screen. Keys act on this, never on newer state. */
  private shown: { readonly page: Page; readonly view: Frame['view'] } | undefined;
  private top = 0;
  /** The person has seen the end of the page, or has been told that they have not. */
  private knowsEnd = false;

  constructor(private readonly options: FrontEndOptions) {}

  /** The panel's state has changed. */
  update(): void {
    const { queue, dialog } = this;
    const heldUpBefore = queue.holdsUpAgent;
    if (queue.update(this.options.panel.state)) this.options.announce();
    // A consent card can wait for days, and must not keep the first card of an agent out of view.
    if (queue.items.length === 0 || (!heldUpBefore && this.queue.holdsUpAgent)) this.wantsOverview = false;
    if (dialog?.item !== undefined && dialog.item !== queue.current?.id) this.dialog = undefined;
    this.options.redraw();
  }

  inform(message: string): void {
    this.notices = [message, ...this.notices.filter((each) => each !== message)].slice(0, NOTICE_ROWS);
    this.options.redraw();
  }

  confirm(question: Question): Promise<boolean> {
    return new Promise((answer) => {
      this.questions.push({ ...question, answer });
      this.options.redraw();
    });
  }

  render(width: number, height: number): string[] {
    const { panel, folder } = this.options;
    const page = this.page(width);
    if (page.meaning !== this.shown?.page.meaning) {
      this.hint = this.guard.disturb() ? TOO_SOON : undefined;
      [this.top, this.knowsEnd] = [0, false];
    }
    const foot = this.foot(page, width, height);
    const parts = { state: panel.state, folder, position: this.position(), page, top: this.top, foot };
    const { rows, view } = frameOf(parts, width, height);
    this.shown = { page, view };
    this.top = view?.top ?? this.top;
    this.knowsEnd ||= view?.below === 0;
    return rows;
  }

  press(key: Key): void {
    if (key.name === 'ctrl+c') return this.options.quit();
    if (this.typing) this.type(this.typing, key);
    // Many people type "y" and then Enter.
    else if (key.name !== 'enter' && !this.move(key.name)) this.act(key);
    this.options.redraw();
  }

  dispose(): void {
    this.guard.dispose();
    for (const question of this.questions.splice(0)) question.answer(false);
  }

  private get showsOverview(): boolean {
    return this.wantsOverview || !this.queue.current;
  }

  private page(width: number): Page {
    const { state } = this.options.panel;
    const { typing, queue } = this;
    const [question] = this.questions;
    const dialog = this.dialog?.name;
    if (typing && typing.card.id !== queue.current?.id)
      return { meaning: GONE, head: [], body: warning(GONE, width), actions: [] };
    if (question && !typing) return questionPage(question, width);
    if (isMenu(dialog)) return menuPage(dialog, state, width);
    const { card, pause, consent } = (this.showsOverview ? undefined : queue.current) ?? {};
    if (pause) return pausePage(pause, width);
    if (consent) return consentPage(consent, dialog === 'each', width);
    if (!card) return overviewPage(state, this.notices, width);
    const draft = queue.draftOf(card);
    if (dialog === 'offer') return offerPage(card, draft, state, width);
    if (dialog === 'outside') return outsidePage(card, draft, width);
    const page = cardPage(card, draft, width);
    return { ...page, actions: [...page.actions, ...menuAction('stop', state)] };
  }

  private position(): string {
    const { items, current } = this.queue;
    if (!current) return '';
    const waiting = `${items.length} waiting`;
    return this.wantsOverview || items.length === 1 ? waiting : `${items.indexOf(current) + 1} of ${waiting}`;
  }

  private foot({ actions }: Page, width: number, height: number): string[] {
    const { typing, hint, queue } = this;
    if (typing) {
      const keys: KeyHint[] = [
        ['Enter', 'Done'],
        ['Esc', 'Cancel'],
        ['Alt+Enter', 'New line'],
        ['Ctrl+U', 'Clear'],
      ];
      const room = Math.max(1, Math.min(FIELD_ROWS, Math.floor(height / 4)));
      return [...wrap(bold(typing.label), width), ...typing.field.rows(width, room), ...keyRows([keys], width, true)];
    }
    const card = this.showsOverview ? undefined : queue.current?.card;
    const note = card && queue.draftOf(card).note;
    // The overview has them in its body.
    const notices = (this.showsOverview ? [] : this.notices).flatMap((notice) => warning(notice, width));
    const named = actions.filter(({ inBody }) => !inBody);
    const hints = (some: KeyAction[]): KeyHint[] => some.map(({ key, label }) => [key, label]);
    const own = hints(named.filter(({ effect }) => !opensMenu(effect)));
    const menus = hints(named.filter(({ effect }) => opensMenu(effect)));
    const listed = actions.filter(({ inBody }) => inBody).map(({ key }) => key);
    if (listed.length > 0) own.unshift([[...new Set([listed[0], listed.at(-1)])].join('–'), 'Choose']);
    return [
      ...notices.slice(0, NOTICE_ROWS),
      ...(notices.length > NOTICE_ROWS
        ? [clip(dim(`  and ${count(notices.length - NOTICE_ROWS, 'more line')}, under Tab`), width)]
        : []),
      ...(note ? [clip([dim('Note: '), note], width)] : []),
      ...(hint ? wrap(styled(hint, 'yellow'), width) : []),
      ...keyRows([own, [...menus, ...this.navigationKeys()]], width, this.guard.isReady),
    ];
  }

  /** The keys that lead away from the page. */
  private navigationKeys(): KeyHint[] {
    const waiting = this.queue.items.length;
    if (this.questions.length > 0) return [];
    if (this.dialog) return [['Esc', 'Back']];
    const keys: (KeyHint | false)[] = [
      waiting > 1 && !this.wantsOverview && ['←→', 'Other cards'],
      waiting > 0 && ['Tab', this.wantsOverview ? 'Cards' : 'Sessions'],
      this.notices.length > 0 && ['Esc', 'Dismiss'],
      ['q', 'Quit'],
    ];
    return keys.filter((key) => key !== false);
  }

  /** Scrolls or turns the page, if that is what the key is for. */
  private move(name: string): boolean {
    const page = Math.max(1, (this.shown?.view?.height ?? 1) - 1);
    const all = this.shown?.page.body.length ?? 0;
    const steps = new Map(Object.entries({ up: -1, down: 1, pageUp: -page, pageDown: page, home: -all, end: all }));
    const isFree = !this.dialog && this.questions.length === 0;
    let turn = 0;
    if (steps.has(name)) this.top = Math.max(0, this.top + (steps.get(name) ?? 0));
    else if (name === 'escape') this.back();
    else if (name === 'tab' && isFree) this.wantsOverview = !this.wantsOverview && this.queue.items.length > 0;
    else if ((name === 'left' || name === 'right') && isFree && !this.wantsOverview) turn = name === 'left' ? -1 : 1;
    else return false;
    this.queue.turn(turn);
    this.hint = undefined;
    return true;
  }

  private back(): void {
    this.notices = [];
    if (this.questions.length > 0) this.questions.shift()?.answer(false);
    else if (this.dialog) this.dialog = undefined;
    else this.wantsOverview = false;
  }

  private act({ name, repeats }: Key): void {
    const { guard, shown } = this;
    const action = shown?.view && shown.page.actions.find(({ key }) => key === name);
    const effect = action?.effect;
    let counts: boolean;
    if (repeats || (!action && name !== 'q')) counts = !guard.disturb() && !action;
    else if (!action) counts = guard.press(() => this.options.quit());
    // These answer nothing, and the person may go on typing at once.
    else if (effect && ('edit' in effect || 'open' in effect) && guard.isReady) {
      this.apply(effect);
      counts = true;
    } else counts = guard.press(() => this.answer(action));
    this.hint = counts ? undefined : TOO_SOON;
  }

  private answer({ key, effect }: KeyAction): void {
    if ('send' in effect && effect.allows && !this.knowsEnd) {
      this.hint = `You have not seen all of it. Scroll down, or press ${key} again.`;
      this.knowsEnd = true;
      this.queue.keepCurrent();
    } else this.apply(effect);
    this.options.redraw();
  }

  private apply(effect: Effect): void {
    const { queue } = this;
    if ('confirm' in effect) return this.questions.shift()?.answer(effect.confirm);
    if ('send' in effect) {
      this.notices = [];
      if (this.dialog?.name !== 'each') this.dialog = undefined;
      return this.send(effect.send);
    }
    queue.keepCurrent();
    const { id, card } = queue.current ?? {};
    if ('open' in effect) {
      this.dialog = { name: effect.open, item: opensMenu(effect) ? undefined : id };
    } else if (card) this.typing = new Typing(card, queue.draftOf(card), effect.edit);
    if (card) this.share(card);
  }

  private type(typing: Typing, key: Key): void {
    const card = this.queue.items.find(({ id }) => id === typing.card.id)?.card;
    if (key.name !== 'enter' && key.name !== 'escape') return typing.field.press(key);
    this.typing = undefined;
    this.guard.leaveField();
    if (!card) return;
    if (key.name === 'enter') this.queue.change(card, typing.change);
    this.share(card);
  }

  /** Tells the runtime what has been typed. While a field is open, no setting allows the card. */
  private share(card: CardView): void {
    const draft = this.queue.draftOf(card);
    this.send({ type: 'draft', ...fieldsOf(card, this.typing ? { ...draft, note: draft.note ?? '' } : draft) });
    if (this.dialog?.name === 'offer' && !this.typing) this.send(previewRequest(card, draft));
  }

  private send(message: PanelMessage): void {
    this.options.panel.send(message).catch((error: unknown) => this.inform(messageOf(error)));
  }
}
