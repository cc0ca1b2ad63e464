// Agents add tools with most releases. One that has no row asks each time, and plan mode denies it.
import assert from 'node:assert/strict';
import type { AgentId } from '../../src/agents/constants';
import { rowOf } from '../../src/agents/tool-call';
import { AGENTS } from '../../src/connect/agents';
import { tool } from '../rig/script';
import { CLIS } from './clis';
import { useDesk } from './desk';

/** A tool, or a group of tools, in any of the wire formats. */
interface Offer {
  type?: string;
  name?: string;
  function?: Offer;
  functionDeclarations?: Offer[];
  tools?: Offer[];
}

/** A tool in a namespace is NAMESPACE.NAME, as in a script. */
function namesIn(offer: Offer): string[] {
  const group = offer.functionDeclarations ?? offer.tools;
  if (!group) return [offer.function?.name ?? offer.name ?? offer.type!];
  return group.flatMap(namesIn).map((name) => (offer.name ? `${offer.name}.${name}` : name));
}

interface Start {
  readonly title: string;
  readonly flags?: string[];
  readonly env?: Record<string, string>;
  /** A script that prints the tools which only a script can call. */
  readonly script?: string;
}

const USUAL: Start = { title: 'its model' };

/** What is offered depends on the model, and some tools are held back until the model searches for them. */
const STARTS: Partial<Record<AgentId, Start[]>> = {
  copilot: [USUAL, { title: 'a GPT model', env: { COPILOT_MODEL: 'gpt-5.5', COPILOT_PROVIDER_WIRE_API: 'responses' } }],
  claude: [{ ...USUAL, env: { ENABLE_TOOL_SEARCH: 'false' } }],
  opencode: [
    USUAL,
    {
      title: 'a GPT model, with its optional tools on',
      flags: ['-m', 'scripted/gpt-5.5'],
      env: { OPENCODE_ENABLE_EXA: 'true', OPENCODE_EXPERIMENTAL_LSP_TOOL: 'true' },
    },
  ],
  codex: [
    USUAL,
    { title: 'a model that cannot search for tools', flags: ['-m', 'scripted'] },
    {
      title: 'a model that writes scripts',
      flags: ['-m', 'gpt-6.3-astra'],
      script: 'text(`<<${ALL_TOOLS.map(({ name }) => name.replace("__", "."))}>>`)',
    },
  ],
};

/** The name that the hook gets, where it differs. Codex runs no hook for a script, only for the calls in it. */
const HOOK_NAMES: Partial<Record<AgentId, (offered: string) => string | string[]>> = {
  codex: (offered) =>
    /^functions\.(exec|wait)$/.test(offered)
      ? []
      : offered.replace(/^(functions|goals|message_user)\.|\./, '').replace(/^exec_command$/, 'Bash'),
};

for (const cli of Object.values(CLIS)) {
  describe(`the tools of ${cli.name}`, () => {
    const current = useDesk(cli);

    for (const { title, flags = [], env, script } of STARTS[cli.id] ?? [USUAL]) {
      it(`each have a row, as offered to ${title}`, async () => {
        const desk = current();
        await desk.open();
        Object.assign(desk.place.env!, env);
        const told = await desk.run(script ? [tool('exec', { freeform: script })] : [], ...flags);
        const { tools, input } = JSON.parse(desk.model.requests[0]);
        const offers: Offer[] = tools ?? input.flatMap((item: Offer) => item.tools ?? []);
        const offered = [...offers.flatMap(namesIn), ...told.flatMap((text) => /<<(.*)>>/.exec(text)![1].split(','))];

        assert.ok(offered.includes(cli.command('ls').tool), offered.join());
        const names = offered.flatMap(HOOK_NAMES[cli.id] ?? ((name) => name));
        assert.deepEqual(
          names.filter((name) => !rowOf(AGENTS[cli.id].adapter, name)),
          [],
        );
      });
    }

    if (cli.id !== 'codex') return;

    it('reach the hook under those names, and need no card in plan mode if they only wait or tell', async () => {
      const desk = current();
      await desk.open({ approvalMode: 'plan' });
      const script =
        'await tools.clock__curr_time({}); await tools.goals__get_goal({}); await tools.message_user__request_user_input({ questions: [] })';
      await desk.run(
        [tool('clock.sleep', { duration_ms: 1 }), tool('exec', { freeform: script })],
        '-m',
        'gpt-6.3-astra',
      );
      assert.deepEqual(
        desk.window.records.map(({ action, decision }) => `${action.tool} ${decision}`),
        ['clocksleep allow', 'clockcurr_time allow', 'get_goal allow', 'request_user_input allow'],
      );
    });
  });
}
