import assert from 'node:assert/strict';
import { type Action, subjectOf } from '../../../src/policy/action';
import { canonicalHost, hostEntry, isPrivateHost, parseHostEntry } from '../../../src/policy/hosts';
import { cases, useWorkspace } from '../../support/workspace';

const words = (text: string) => text.trim().split(/\s+/);

describe('hosts', () => {
  const spellings = {
    'example.com': 'EXAMPLE.com example.com. example。com',
    'xn--bcher-kva.example': 'bücher.example',
    '10.0.0.1': '10.1 0xa.0.0.1 012.0.0.1 167772161 ::ffff:10.0.0.1 [::FFFF:a00:1]',
    '[2001:db8::1]': '2001:DB8:0:0::1 [2001:0db8::0001]',
    localhost: 'LOCALHOST. app.localhost 127.1 127.9.9.9 2130706433 0 0.0.0.0 ::1 [::] ::ffff:127.0.0.1',
  };
  for (const [canonical, others] of Object.entries(spellings)) {
    it(`reads each spelling of ${canonical}`, () => {
      for (const text of words(others)) assert.equal(canonicalHost(text), canonical, text);
    });
  }

  it('refuses an entry that is not a host', () => {
    const wrong = words('* *. *.*.a a*.b *.10.0.0.1 http://a a/b me@a a:0 a:65536 a:b a..b ::1 [a] 1.2.3.4.5 a%2eb');
    assert.deepEqual([...wrong, '', 'a b'].filter(parseHostEntry), []);
  });

  it('tells private addresses from public ones', () => {
    const hidden = words(`localhost 0.1.2.3 10.0.0.1 100.64.0.1 169.254.0.1 172.31.0.1 192.168.0.1 198.18.0.1 224.0.0.1
      255.255.255.255 fd00::1 fe80::1 fe80::1%eth0 ff02::1 ::ffff:192.168.0.1 64:ff9b::a00:1 2002:a00:1::1 ::10.0.0.1`);
    const open = words('example.com 8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808');
    assert.deepEqual([...hidden, ...open].filter(isPrivateHost), hidden);
  });

  it('offers a bare name only for the web ports of a public host', () => {
    assert.deepEqual(
      [hostEntry('A.org', 443), hostEntry('a.org', 22), hostEntry('::1', 80), hostEntry('fd00::1', 443)],
      ['a.org', 'a.org:22', 'localhost:80', '[fd00::1]:443'],
    );
    assert.equal(subjectOf({ kind: 'network', connection: { host: '127.0.0.1', port: 5432 } }), 'localhost:5432');
  });

  const { verdict } = useWorkspace();
  const lists = { allowedHosts: ['a.org', '*.b.org', 'localhost:5432'], deniedHosts: ['ads.b.org', 'a.org:25'] };
  const grants = [{ type: 'host', host: 'granted.org' }] as const;
  const connection = (text: string): Action => {
    const [host, port] = words(text);
    return { kind: 'network', connection: { host, port: Number(port) } };
  };
  const fetch = (text: string): Action => ({ kind: 'network', tool: 'fetch', urls: words(text) });

  cases(
    'a connection',
    (text) => verdict(connection(text), lists, { grants }),
    `allow:allowed-host A.org. 8080
    allow:allowed-host x.y.b.org 443
    allow:allowed-host ::1 5432
    allow:grant granted.org 443
    ask:unlisted-host b.org 443
    ask:unlisted-host xb.org 443
    ask:unlisted-host www.a.org 443
    ask:unlisted-host localhost 5433
    deny:denied-host ADS.b.org. 443
    deny:denied-host a.org 25`,
  );

  for (const open of [
    { networkPolicy: 'open' },
    { approvalMode: 'autoAll' },
    { toolPermissions: { network: 'allow' } },
  ]) {
    cases(
      `a connection under ${JSON.stringify(open)}`,
      (text) => verdict(connection(text), { ...lists, ...open }),
      `allow other.org 443
      allow localhost 5432
      ask:unlisted-host localhost 80
      ask:unlisted-host 192.168.0.1 443
      deny:denied-host ads.b.org 443`,
    );
  }

  it('asks about a connection in a way that a lasting answer can settle', () => {
    assert.ok(verdict(connection('localhost 80')).reasons.every(({ limit }) => !limit));
  });

  it('denies an allowed host while the network is denied', () => {
    for (const action of [connection('a.org 443'), fetch('https://a.org')])
      assert.equal(verdict(action, { ...lists, networkPolicy: 'denied' }).decision, 'deny');
  });

  cases(
    'a fetch',
    (text) => verdict(fetch(text), lists, { grants }),
    String.raw`allow:allowed-host https://a.org/x?y=@z http://x.b.org:81
    allow:grant https://granted.org
    ask:mode https://a.org https://other.org
    ask https://a.org@other.org
    ask https://a.org\@other.org
    ask ftp://a.org
    ask a.org
    deny:denied-host https://a.org https://ads.b.org
    deny:denied-host https://me@ads.b.org
    deny:denied-host https://%61ds.b.org
    deny:denied-host ads.b.org/x`,
  );

  it('allows no search by a list of hosts, and asks about an unclear address while some are denied', () => {
    assert.equal(verdict({ kind: 'network', tool: 'search' }, lists).decision, 'ask');
    assert.equal(verdict(fetch('https://['), { ...lists, networkPolicy: 'open' }).decision, 'ask');
    assert.equal(verdict(fetch('https://['), { networkPolicy: 'open' }).decision, 'allow');
  });
});
