import { Fragment, type VNode } from 'preact';
import { RESULTS } from '../../common/results';
import type { HistoryRow } from '../../views/history';
import { DECISION_ICONS, Icon } from '../common/icon';
import { SettingLink } from '../common/reasons';
import { LongText, Text } from '../common/text';
import { send } from './host';

function duration(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  return seconds < 120 ? `${seconds.toFixed(seconds < 10 ? 1 : 0)} s` : `${Math.round(seconds / 60)} min`;
}

function answer({ result, amended, waitedMs }: HistoryRow): string {
  if (amended && result === 'blocked') return 'The policy denied your version, so it did not run';
  const sentence = amended ? 'You changed and allowed it' : RESULTS[result].sentence;
  return waitedMs === undefined ? sentence : `${sentence}, after ${duration(waitedMs)} on a card`;
}

export function Details({ row }: { row: HistoryRow }): VNode {
  const { action, verdict } = row;
  const original = row.original?.kind === 'command' ? row.original.command : undefined;
  const isOutside = row.decision === 'allow' && verdict.reasons.some(({ rule }) => rule === 'outside-sandbox');
  const facts = {
    Answer: answer(row),
    Result: typeof row.succeeded === 'boolean' && (row.succeeded ? 'It succeeded' : 'It failed'),
    Sandbox: row.sandboxed ? 'It ran confined' : isOutside && 'It ran outside',
    Agent: [row.agent, action.agentName].filter(Boolean).join(' › '),
    Tool: [action.tool, 'editorCommand' in action && action.editorCommand].filter(Boolean).join(' '),
    Folder: action.cwd ?? row.folder,
    Branch: row.branch,
    User: [row.user, row.machine].filter(Boolean).join(' on '),
    Session: row.session,
  };
  return (
    <div class="details stack">
      <LongText as="div" class="code box" value={row.subject} />
      {original !== undefined && (
        <>
          <p class="muted">You corrected the agent’s command, which was:</p>
          <LongText as="div" class="code box" value={original} />
        </>
      )}
      {row.amended && action.kind === 'command' && original === undefined && (
        <p class="muted">The reasons are those of the agent’s command, which the log did not keep.</p>
      )}
      {[row.subject, original].some((text) => text?.includes('…')) && (
        <p class="muted">The log has … in place of file contents, secrets and long text.</p>
      )}
      <ul class="stack why" aria-label="Reasons">
        {verdict.reasons.map(({ rule, decision, message, part, setting, layer }, index) => (
          <li key={index}>
            <Icon name={DECISION_ICONS[decision]} tone={decision} label={decision} />
            <div class="grow">
              {part && part !== row.subject && <Text as="div" class="code" value={part} />}
              <Text value={message} />{' '}
              {setting && (
                <SettingLink
                  setting={setting}
                  layer={layer}
                  onSetting={() => send({ type: 'openSetting', setting, layer })}
                />
              )}{' '}
              <span class="tag" title="The rule, and the layer that set it">
                <Text value={layer ? `${rule} · ${layer}` : rule} />
              </span>
            </div>
          </li>
        ))}
      </ul>
      <dl>
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <Fragment key={name}>
                <dt class="muted">{name}</dt>
                <Text as="dd" value={value} />
              </Fragment>
            ),
        )}
      </dl>
    </div>
  );
}
