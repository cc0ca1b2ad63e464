// Reads PowerShell's commands, pipelines and assignments.
import { ExpressionParser, plain } from './expressions';
import { BREAK, DASH, DOUBLE, SINGLE, token } from './scanner';
import type { Command, Expression, Output, Parameter, Pipeline, Redirect, Statement } from './syntax';

const ASSIGNS = token(`(?:[+*/%${DASH}]|\\?\\?)?=`);
const CALLS = token(`&(?!&)|\\.(?=[${BREAK}$'"])`);
const COMMAND_END = /[\r\n;|&)}]|$/y;
const MERGES = /[2-6*]>&1/y;
const REDIRECTS = /[1-6*]?>>?|</y;
/** It ends at a dot, so a program gets `-Da.b` as two arguments. With a quote in it, it is a plain word. */
const PARAMETER = token(`[${DASH}][\\p{L}_?][^${BREAK}${SINGLE}${DOUBLE}.[:]*(?::|(?=[${BREAK}.[]|$))`);
/** After a variable, anything else makes it the start of a word, as in `$dir\a.txt`. */
const AFTER_VARIABLE = token(`[${BREAK}.[=]|::|$`);
/** Words whose start PowerShell may take for a token of its own. */
const UNCLEAR_WORD = token(
  `\\]|\\.[$${SINGLE}${DOUBLE}]|@(?![\\p{L}\\d_])|[${DASH}]{2}%|\\$[$?^]|\\$(?::|[\\w:]+::)|[\\d*]>`,
);
/** A label, or an operator or a number that PowerShell reads before it knows that a command starts here. */
const UNCLEAR_NAME = token(`[${DASH}:=!*\\]]|[%/?.][=?.]?[=?$'"]|\\d+\\W|\\.?\\d[\\w.]*[^\\w.${BREAK}]`);
/** `--%` hands on the rest of the line as it is. This is what reads the same either way. */
const PLAIN_REST = /(?:[\w \t./\\:=+*?]|-\w*(?![\w.:=+*?/\\]))*(?=[\r\n|]|$)/y;

export abstract class CommandParser extends ExpressionParser {
  protected simpleStatement(): Statement {
    const pos = this.at;
    const first = this.startsExpression() ? this.expression() : undefined;
    const assigns = first && plain(this.takeNext(ASSIGNS));
    if (assigns) {
      this.skipLines();
      return { type: 'assignment', target: first, operator: assigns, value: this.statement(), pos, end: this.at };
    }
    const [pipelines, operators] = [[this.pipeline(first)], [] as string[]];
    for (let operator; (operator = this.takeNext(/&&|\|\|/y));) {
      operators.push(operator);
      this.skipLines();
      pipelines.push(this.pipeline(this.startsExpression() ? this.expression() : undefined));
    }
    return { type: 'chain', pipelines, operators, isJob: this.takeNext('&') !== '', pos, end: this.at };
  }

  private pipeline(first: Expression | undefined): Pipeline {
    const pos = first?.pos ?? this.at;
    const stages = [first ? this.output(first) : this.command()];
    while (this.takeNext(/\|(?!\|)/y)) {
      this.skipLines();
      if (this.startsExpression()) this.fail();
      stages.push(this.command());
    }
    return { type: 'pipeline', pos, end: this.at, stages };
  }

  private output(value: Expression): Output {
    const redirects: Redirect[] = [];
    let end;
    do {
      end = this.at;
      this.skip();
    } while (this.redirect(redirects));
    this.at = end;
    return { type: 'output', pos: value.pos, end, value, redirects };
  }

  private command(): Command {
    const pos = this.at;
    const operator = this.take(CALLS);
    this.skip();
    if (!operator && this.peek(UNCLEAR_NAME)) this.fail();
    const name = operator ? this.argument() : this.word();
    const args: (Expression | Parameter)[] = [];
    const redirects: Redirect[] = [];
    let end = this.at;
    this.skip();
    while (this.peek(COMMAND_END) === undefined) {
      if (this.take(/--%(?=[ \t])/y)) {
        if (this.peek(PLAIN_REST) === undefined) this.fail('"--%" is followed by more than plain words');
      } else if (this.peek(/,/y)) {
        this.fail();
        this.at++;
      } else if (!this.redirect(redirects)) args.push(this.parameter() ?? this.listOf(() => this.argument()));
      end = this.at;
      this.skip();
    }
    this.at = end;
    return { type: 'command', pos, end, operator, name, args, redirects };
  }

  private redirect(redirects: Redirect[]): boolean {
    if (this.take(MERGES)) return true;
    const pos = this.at;
    const operator = this.take(REDIRECTS);
    if (!operator) return false;
    if (operator === '<') this.fail('PowerShell has no "<"');
    this.skip();
    redirects.push({ operator, target: this.argument(), pos, end: this.at });
    return true;
  }

  private parameter(): Parameter | undefined {
    const pos = this.at;
    const text = this.take(PARAMETER);
    if (!text) return undefined;
    if (/[<>`]/.test(text)) this.fail(`"${text.slice(0, 40)}" is not a parameter`);
    if (!text.endsWith(':')) return { type: 'parameter', pos, end: this.at, text };
    this.skip();
    return { type: 'parameter', text, value: this.listOf(() => this.argument()), pos, end: this.at };
  }

  protected argument(): Expression {
    return this.nested(() => {
      const start = this.at;
      const isInWord = this.variable() !== undefined && this.peek(AFTER_VARIABLE) === undefined;
      this.at = start;
      const value = isInWord ? undefined : this.primary();
      if (value) return value;
      if (this.peek(UNCLEAR_WORD) || this.peek(PARAMETER)) this.fail();
      const word = this.word();
      if (word.type === 'text' && word.value === '--%') this.fail('"--%" is written with quotes or escapes');
      return word;
    });
  }
}
