import type { AgentId, HookRequest } from '../bridge/message';
import { isObject } from '../common/objects';
import type { Adapter } from './adapter';
import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import { gemini } from './gemini';
import { local } from './local';

const ADAPTERS: Record<AgentId, Adapter> = { copilot, claude, gemini, codex };

export function adapterFor({ agent, payload }: HookRequest): Adapter {
  const has = (key: string): boolean => isObject(payload) && key in payload;
  if (agent === 'copilot' && (has('hook_event_name') || has('tool_name'))) return local;
  // With chat.useClaudeHooks VS Code runs Claude Code's hook too. Only VS Code sends a timestamp.
  if (agent === 'claude' && has('timestamp') && !has('permission_mode')) return local;
  return ADAPTERS[agent];
}
