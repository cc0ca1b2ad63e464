import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import type { ComponentChild, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Icon } from '../../common/icon';
import { LongText, Text } from '../../common/text';

// Markdown's slowest inputs take time that grows with the square of their length.
const MAX_MARKDOWN = 30_000;

function all(tokens: readonly Token[]): ComponentChild[] {
  return tokens.map((token) => draw(token as MarkedToken));
}

function table({ header, rows }: Tokens.Table): VNode {
  return (
    <table>
      <thead>
        <tr>{header.map((cell) => (cell.text ? <th>{all(cell.tokens)}</th> : <td />))}</tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map((cell) => (
              <td>{all(cell.tokens)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function list({ items, ordered, start }: Tokens.List): VNode {
  const drawn = items.map((item) => <li>{all(item.tokens)}</li>);
  return ordered ? <ol start={Number(start)}>{drawn}</ol> : <ul>{drawn}</ul>;
}

/** HTML, images, links and anything unknown show as the text that was written: nothing loads, and nothing is hidden. */
function draw(token: MarkedToken): ComponentChild {
  switch (token.type) {
    case 'space':
      return null;
    case 'heading':
      return <h4 class={token.depth <= 2 ? 'major' : undefined}>{all(token.tokens)}</h4>;
    case 'paragraph':
      return <p>{all(token.tokens)}</p>;
    case 'blockquote':
      return <blockquote>{all(token.tokens)}</blockquote>;
    case 'list':
      return list(token);
    case 'checkbox':
      return <Icon name={token.checked ? 'pass' : 'circle-large-outline'} label={token.checked ? 'Done' : 'To do'} />;
    case 'table':
      return table(token);
    case 'code':
      return (
        <div class="code box">
          <Text value={token.text} />
        </div>
      );
    case 'codespan':
      return (
        <code class="code">
          <Text value={token.text} />
        </code>
      );
    case 'strong':
      return <strong>{all(token.tokens)}</strong>;
    case 'em':
      return <em>{all(token.tokens)}</em>;
    case 'del':
      return <del>{all(token.tokens)}</del>;
    case 'br':
      return <br />;
    case 'hr':
      return <hr />;
    case 'text':
      return token.tokens ? all(token.tokens) : <Text value={token.text} />;
    case 'escape':
      return token.text;
    default:
      return <Text value={token.raw} />;
  }
}

function rendered(markdown: string): ComponentChild[] | undefined {
  if (markdown.length > MAX_MARKDOWN) return undefined;
  try {
    return all(Lexer.lex(markdown));
  } catch {
    // Nested too deeply for the stack. The card must still appear.
    return undefined;
  }
}

export function Plan({ markdown }: { markdown: string }): VNode {
  return useMemo(() => {
    if (markdown.trim() === '') return <p class="muted">The agent sent no text. Its plan is in the conversation.</p>;
    const drawn = rendered(markdown);
    return <div class={drawn ? 'plan' : 'box prose'}>{drawn ?? <LongText value={markdown} />}</div>;
  }, [markdown]);
}
