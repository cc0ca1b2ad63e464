// Reads a PowerShell script. It knows the syntax that agents use, and reports anything else as a problem.
// test/unit/policy/real-powershell.test.ts compares it with PowerShell's own parser.
import { CommandParser } from './commands';
import { BREAK, token } from './scanner';
import type { Clause, Expression, Other, Script, Statement } from './syntax';

const keyword = (names: string): RegExp => token(`(?:${names.replaceAll(' ', '|')})(?=[${BREAK}]|$)`);

const KEYWORD = keyword(
  'if foreach for while do try return exit throw break continue function filter switch param trap begin process end',
);
const NOT_READ = keyword(
  'else elseif catch finally until class enum using data dynamicparam clean configuration workflow parallel sequence ' +
    'inlinescript from define var',
);
const [ELSEIF, ELSE, IN, UNTIL, CATCH] = [
  keyword('elseif'),
  keyword('else'),
  keyword('in'),
  keyword('while until'),
  keyword('catch finally'),
];
const STATEMENT_END = /[\r\n;)}]|$/y;

class Parser extends CommandParser {
  script(): Script {
    return { body: this.statements(''), problem: this.problem };
  }

  protected statements(close: string): Statement[] {
    const list: Statement[] = [];
    for (;;) {
      do this.skipLines();
      while (this.take(';'));
      if (close && this.take(close)) return list;
      if (this.atEnd) break;
      if (this.peek(/[)}]/y)) {
        this.fail();
        this.at++;
        continue;
      }
      const start = this.at;
      const statement = this.statement();
      list.push(statement);
      this.skip();
      const needsEnd = statement.type === 'chain' ? !statement.isJob : /^(?:assignment|jump)$/.test(statement.type);
      if (needsEnd && this.peek(STATEMENT_END) === undefined) this.fail();
      if (this.at === start) this.at++;
    }
    if (close) this.fail('its brackets do not pair');
    return list;
  }

  protected statement(): Statement {
    return this.nested((): Statement => {
      const pos = this.at;
      if (this.peek(NOT_READ)) this.fail();
      const word = this.take(KEYWORD).toLowerCase();
      switch (word) {
        case '':
          return this.simpleStatement();
        case 'if':
          return { type: 'if', clauses: this.branches(), pos, end: this.at };
        case 'foreach':
          return this.forEach(pos);
        case 'for':
          return this.forLoop(pos);
        case 'while':
          return { type: 'loop', start: [], clauses: [this.clause()], pos, end: this.at };
        case 'do':
          return this.doLoop(pos);
        case 'try':
          return { type: 'try', bodies: this.tryBodies(), pos, end: this.at };
        case 'break':
        case 'continue':
          return { type: 'jump', value: [], pos, end: this.at };
        case 'return':
        case 'exit':
        case 'throw':
          return { type: 'jump', value: this.optional(), pos, end: this.at };
        default:
          return this.other(word, pos);
      }
    });
  }

  private optional(): Statement[] {
    this.skip();
    return this.peek(STATEMENT_END) === undefined ? [this.simpleStatement()] : [];
  }

  private test(): Statement[] {
    this.expect('(');
    return this.untilBracket();
  }

  private clause(): Clause {
    return { test: this.test(), body: this.block().body };
  }

  private branches(): Clause[] {
    const clauses = [this.clause()];
    while (this.takeLater(ELSEIF)) clauses.push(this.clause());
    if (this.takeLater(ELSE)) clauses.push({ test: [], body: this.block().body });
    return clauses;
  }

  private forEach(pos: number): Statement {
    this.expect('(');
    this.skipLines();
    const variable = this.variable() ?? this.expression();
    if (!this.takeLater(IN)) this.fail();
    this.skipLines();
    const items = this.simpleStatement();
    this.expect(')');
    return { type: 'foreach', variable, items, body: this.block().body, pos, end: this.at };
  }

  private forLoop(pos: number): Statement {
    this.expect('(');
    const [start = [], test = [], step = []] = [';', ';', ')'].map((close) => {
      const statements = this.optional();
      if (!this.takeNext(close)) this.fail();
      return statements;
    });
    const clauses = [
      { test, body: this.block().body },
      { test: step, body: [] },
    ];
    return { type: 'loop', start, clauses, pos, end: this.at };
  }

  private doLoop(pos: number): Statement {
    const { body } = this.block();
    if (!this.takeLater(UNTIL)) this.fail();
    const clauses = [
      { test: [], body },
      { test: this.test(), body: [] },
    ];
    return { type: 'loop', start: [], clauses, pos, end: this.at };
  }

  private tryBodies(): (readonly Statement[])[] {
    const bodies = [this.block().body];
    while (this.takeLater(CATCH)) {
      while (this.takeNext(/,? *\[[\w.]+\]/y));
      bodies.push(this.block().body);
    }
    if (bodies.length === 1) this.fail();
    return bodies;
  }

  private other(keyword: string, pos: number): Other {
    let values: Expression[] = [];
    if (keyword === 'switch') return this.switch(pos);
    if (/^f/.test(keyword) && !this.takeNext(/[\w:.-]+(?=[\s({])/y)) this.fail();
    if (this.takeLater('(')) values = this.argumentList(/[,=]/y);
    const head = this.at;
    if (keyword !== 'param') values.push(this.block());
    return { type: 'other', keyword, head, values, pos, end: this.at };
  }

  private switch(pos: number): Other {
    while (this.takeNext(/-(?:regex|wildcard|exact|casesensitive)(?=[\s(])/iy));
    const start = this.at;
    const values: Expression[] = [{ type: 'group', body: this.test(), isArray: false, pos: start, end: this.at }];
    const head = this.at;
    this.expect('{');
    while (!this.takeLater('}')) {
      this.skipLines();
      const label = this.argument();
      values.push(label, this.block());
      if (this.problem !== undefined) break;
      while (this.takeLater(';'));
    }
    return { type: 'other', keyword: 'switch', head, values, pos, end: this.at };
  }
}

export function parse(source: string): Script {
  return new Parser(source).script();
}
