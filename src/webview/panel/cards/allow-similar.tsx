import type { VNode } from 'preact';
import type { Offer } from '../../../views/card';
import { Text } from '../../common/text';
import { Field } from '../field';
import { GuardedButton } from '../guarded-button';
import { send } from '../host';
import { PreviewNotices, usePreview } from '../pattern-preview';
import type { DraftProps } from '../../../views/draft';
import { SENTENCES, TARGETS } from '../../../views/wording';

type Target = (typeof TARGETS)[number]['target'];
type Props = DraftProps & { offer: Offer; hasTeam: boolean };

interface TargetProps {
  revision: number;
  /** The targets to leave out. */
  without: readonly (Target | false)[];
  disabled?: boolean;
  onPress: (target: Target) => void;
}

function Targets({ revision, without, disabled, onPress }: TargetProps): VNode {
  return (
    <div class="choices">
      {TARGETS.filter(({ target }) => !without.includes(target)).map(({ target, label, title }) => (
        <GuardedButton
          key={target}
          title={title}
          meaning={revision}
          disabled={disabled}
          onPress={() => onPress(target)}
        >
          {label}
        </GuardedButton>
      ))}
    </div>
  );
}

/** A connection's card names its host already, and its Allow lasts for the session. */
function Hosts({ card: { id, revision, fromSandbox }, offer, hasTeam }: Props): VNode {
  return (
    <>
      {!fromSandbox && (
        <p class="muted">
          {SENTENCES.hosts} <Text class="code" value={offer.hosts?.join(', ') ?? ''} />:
        </p>
      )}
      <Targets
        revision={revision}
        without={[!hasTeam && 'workspace', fromSandbox !== undefined && 'session']}
        onPress={(target) => send({ type: 'allowHosts', id, revision, target })}
      />
    </>
  );
}

function Patterns({ card: { id, revision }, draft, onDraft, offer, hasTeam }: Props): VNode {
  const typed = draft.patterns ?? offer.patterns;
  const patterns = typed.map((pattern) => pattern.trim()).filter(Boolean);
  const check = usePreview(patterns, id);
  return (
    <>
      <p class="muted">{SENTENCES.patterns}</p>
      {typed.map((pattern, index) => (
        <Field
          key={index}
          code
          label={`Pattern ${index + 1}`}
          value={pattern}
          onChange={(value) => onDraft({ patterns: typed.with(index, value) })}
        />
      ))}
      <PreviewNotices {...check} />
      <Targets
        revision={revision}
        without={[!hasTeam && 'workspace']}
        disabled={!check.savable}
        onPress={(target) => send({ type: 'allowPatterns', id, revision, patterns, target })}
      />
    </>
  );
}

/** The answers that allow this action and others like it. */
export function AllowSimilar(props: Props): VNode {
  const { id, revision } = props.card;
  const { patterns, hosts, grants } = props.offer;
  return (
    <div class="allow-similar stack" role="group" aria-label="Allow similar calls">
      {patterns.length > 0 && <Patterns {...props} />}
      {hosts && <Hosts {...props} />}
      {grants.length > 0 && (
        <div class="choices">
          {grants.map(({ label }, grant) => (
            <GuardedButton
              key={label}
              meaning={revision}
              onPress={() => send({ type: 'allowGrant', id, revision, grant })}
            >
              Allow <Text value={label} /> for this session
            </GuardedButton>
          ))}
        </div>
      )}
    </div>
  );
}
