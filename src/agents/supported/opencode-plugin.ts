// OpenCode has no hook command. This plugin stands in for one: it sends events in Claude Code's format to the launcher.
import type { PluginCommands } from '../descriptor';

export const pluginText = (commands: PluginCommands): string => String.raw`// Runs ~/.countersign/hook.sh or hook.ps1.
// Countersign writes this file when it connects OpenCode, and deletes it when it disconnects. Changes are not kept.
import { spawn } from 'node:child_process';

const COMMANDS = ${JSON.stringify(commands, undefined, 2)};
const POWERSHELL = process.env.SystemRoot + '/System32/WindowsPowerShell/v1.0/powershell.exe';

const denial = (cause) => new Error('Countersign denied this call: ' + cause + '.');

// Resolves to the reply. Anything but status 0 with a whole reply, or with none, is an error.
function runHook(payload, signal) {
  const { sh, ps1 } = COMMANDS[payload.hook_event_name];
  const [program, ...args] =
    process.platform === 'win32' ? [POWERSHELL, '-NoProfile', '-NonInteractive', '-Command', ps1] : ['/bin/sh', '-c', sh];
  return new Promise((resolve, reject) => {
    const env = { ...process.env, PWD: payload.cwd };
    const hook = spawn(program, args, { cwd: payload.cwd, env, signal, windowsHide: true });
    let [stdout, stderr] = ['', ''];
    hook.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
    hook.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
    hook.on('error', (error) => reject(denial(signal.aborted ? 'it was interrupted' : error.message)));
    hook.on('close', (status, killedBy) => {
      if (status === 2 && stderr.trim()) return reject(new Error(stderr.trim()));
      if (status !== 0) return reject(denial('its hook ended with ' + (killedBy ?? 'status ' + status)));
      try {
        resolve(stdout.trim() ? { ...JSON.parse(stdout).hookSpecificOutput } : undefined);
      } catch {
        reject(denial('the reply of its hook is garbled'));
      }
    });
    // Where Countersign is not installed, nothing reads this.
    hook.stdin.on('error', () => {}).end(JSON.stringify(payload));
  });
}

export const Countersign = async ({ client, directory }) => {
  let config = {};
  let reports = Promise.resolve();
  const sessions = new Map();

  // A child has a session of its own. Its calls count for the session at the top.
  async function sessionOf(id) {
    if (sessions.has(id)) return sessions.get(id);
    const { data } = await client.session.get({ path: { id } });
    if (!data) throw denial('OpenCode does not know its session');
    const top = data.parentID ? (await sessionOf(data.parentID)).top : id;
    const session = { id, top, agent: data.agent, turn: new AbortController(), running: new Map(), notes: new Map() };
    if (!sessions.has(id)) sessions.set(id, session);
    return sessions.get(id);
  }

  const payloadOf = ({ id, top, agent }, event, fields) => ({
    session_id: top,
    hook_event_name: event,
    cwd: directory,
    agent_id: id === top ? undefined : id,
    agent_type: agent,
    shell: config.shell ?? process.env.SHELL,
    mcp_servers: Object.keys(config.mcp ?? {}),
    ...fields,
  });

  // Reports go out in order, and never fail.
  function report(session, event, fields) {
    const send = () => runHook(payloadOf(session, event, fields), AbortSignal.timeout(10000));
    return (reports = reports.then(send).catch(() => undefined));
  }

  // Throws unless the call may run. OpenCode tells the model the error's message.
  async function decide(session, call) {
    const { signal } = session.turn;
    await reports;
    const reply = await runHook(payloadOf(session, 'PreToolUse', call), signal);
    if (!reply || reply.permissionDecision === 'allow' || (!reply.permissionDecision && reply.updatedInput)) return reply;
    throw reply.permissionDecisionReason ? new Error(reply.permissionDecisionReason) : denial('its hook gave no decision');
  }

  // Resolves to what the model should be told with the result.
  async function finish(session, callID, event, fields) {
    const { call, reply } = session.running.get(callID) ?? {};
    if (!session.running.delete(callID)) return '';
    const after = await report(session, event, { tool_name: call.tool_name, tool_use_id: callID, ...fields });
    return [reply?.additionalContext, after?.additionalContext].filter(Boolean).join('\n');
  }

  function endTurn(session) {
    session.turn.abort();
    session.turn = new AbortController();
    return report(session, session.id === session.top ? 'Stop' : 'SubagentStop');
  }

  return {
    config: async (loaded) => void (config = loaded),

    async 'chat.message'({ sessionID }, { message, parts }) {
      const session = await sessionOf(sessionID);
      session.agent = message.agent;
      if (session.id === session.top) {
        const typed = parts.filter((part) => part.type === 'text' && !part.synthetic).map((part) => part.text);
        if (parts.some((part) => !part.synthetic)) await report(session, 'UserPromptSubmit', { prompt: typed.join('\n') });
        return;
      }
      await report(session, 'SubagentStart');
      try {
        // OpenCode attaches each file that a child's task names with "@", and calls no tool for it.
        for (const { type, url } of parts) {
          if (type !== 'file' || !url.startsWith('file:')) continue;
          const call = { tool_name: 'attach', tool_input: { url } };
          await decide(session, call);
          await report(session, 'PostToolUse', call);
        }
      } catch (error) {
        await endTurn(session);
        throw error;
      }
    },

    async 'tool.execute.before'({ tool, sessionID, callID }, { args }) {
      const session = await sessionOf(sessionID);
      const resumed = tool === 'task' && args.task_id && (await sessionOf(args.task_id).catch(() => undefined));
      // There the task would pass for a prompt from the person.
      if (resumed && (resumed.top !== session.top || resumed.id === resumed.top))
        throw denial('its task_id is not that of a child of this session');
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const reply = await decide(session, call);
      Object.assign(args ?? {}, reply?.updatedInput);
      session.running.set(callID, { call, reply });
    },

    async 'tool.execute.after'({ sessionID, callID }, result) {
      const response = { output: result?.output, exit: result?.metadata?.exit };
      const note = await finish(await sessionOf(sessionID), callID, 'PostToolUse', { tool_response: response });
      if (!note || !result) return;
      if (Array.isArray(result.content)) result.content.push({ type: 'text', text: note });
      else result.output += '\n\n' + note;
    },

    // A call that fails has no handler of its own. It shows here, before the model is told of it.
    async 'experimental.chat.messages.transform'(_, { messages }) {
      for (const { type, sessionID, callID, state } of messages.flatMap(({ parts }) => parts)) {
        const session = sessions.get(sessionID);
        if (!session || type !== 'tool' || state.status !== 'error') continue;
        const note = await finish(session, callID, 'PostToolUseFailure', { error: state.error });
        if (note) session.notes.set(callID, note);
        if (session.notes.has(callID)) state.error += '\n\n' + session.notes.get(callID);
      }
    },

    async event({ event: { type, properties } }) {
      const session = sessions.get(properties?.sessionID);
      if (!session) return;
      if (type === 'session.idle') await endTurn(session);
      // OpenCode would ask again about a call that the person or a setting has allowed.
      if (type === 'permission.asked' && session.running.get(properties.tool?.callID)?.reply?.permissionDecision) {
        const answer = { path: { id: session.id, permissionID: properties.id }, body: { response: 'once' } };
        await client.postSessionIdPermissionsPermissionId(answer).catch(() => {});
      }
    },

    async dispose() {
      for (const session of sessions.values()) {
        session.turn.abort();
        if (session.id === session.top) report(session, 'SessionEnd');
      }
      await reports;
    },
  };
};
`;
