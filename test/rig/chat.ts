import type { Locator } from 'playwright-core';
import { callsOf, MODEL_NAME } from './model';
import type { Step, ToolCall } from './script';
import { START_PATIENCE, until } from './wait';
import type { Window } from './window';

export interface Run {
  /** Waits for the agent to finish. Gives what the model was told of each call of the script, in order. */
  finished(): Promise<string[]>;
  /** Waits for what the model is told of one call, which may be a child's. */
  told(call: ToolCall): Promise<string>;
}

/** VS Code's built-in agent, driven through its chat view. */
export class Chat {
  constructor(private readonly window: Window) {}

  get view(): Locator {
    return this.window.page.locator('.part.auxiliarybar .interactive-session');
  }

  private get stopButton(): Locator {
    return this.view.locator('.chat-execute-toolbar').getByRole('button', { name: /^(Cancel|Stop)/ });
  }

  /** Types the prompt. The model answers it with these steps, one a turn. */
  async prompt(text: string, steps: readonly Step[] = []): Promise<Run> {
    const { page, editor, folder } = this.window;
    const script = editor.model.teach(text, steps, folder);
    await this.open();
    await this.view.locator('.interactive-input-editor').click();
    await page.keyboard.insertText(text);
    await this.view.locator('.chat-execute-toolbar').getByRole('button', { name: /^Send/, disabled: false }).waitFor();
    const asked = editor.model.requests.length;
    await page.keyboard.press('Enter');
    await until('the agent to ask the model', () => editor.model.requests.length > asked, START_PATIENCE);
    return {
      finished: async () => {
        await until(`the agent to finish "${text}"`, () => script.finished);
        await until('the chat to be idle', () => this.stopButton.isHidden());
        return callsOf(steps).map((call) => script.results.get(call) ?? '');
      },
      told: async (call) => {
        await until(`the result of ${call.tool}`, () => script.results.has(call));
        return script.results.get(call)!;
      },
    };
  }

  /** Presses Stop in the chat. */
  async stop(): Promise<void> {
    await this.stopButton.click();
    await this.stopButton.waitFor({ state: 'hidden' });
  }

  /** Ends whatever runs, and starts a new session. */
  async clear(): Promise<void> {
    if (!(await this.view.locator('.interactive-item-container').count())) return;
    if (await this.stopButton.isVisible()) await this.stop();
    await this.window.execute('chatEditing.acceptAllFiles');
    await this.window.execute('workbench.action.chat.newChat');
    await this.view.locator('.interactive-item-container').first().waitFor({ state: 'hidden' });
  }

  private async open(): Promise<void> {
    const picked = this.view.locator('.chat-input-toolbars').getByText(MODEL_NAME);
    if (await picked.isVisible()) return;
    // The agent's extension is disabled in a new profile, and the chat asks for a sign-in, until this has run.
    await this.window.execute('workbench.action.chat.manage');
    await this.window.page.locator('.monaco-table').getByText(MODEL_NAME).first().waitFor({ timeout: START_PATIENCE });
    await this.window.execute('workbench.action.closeActiveEditor');
    await this.window.execute('workbench.action.chat.open');
    await picked.waitFor();
  }
}
