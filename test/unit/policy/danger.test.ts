import assert from 'node:assert/strict';
import { checkCommand } from '../../../src/library/check-command';
import { DANGER_RULES } from '../../../src/policy/rules';
import { cases, useWorkspace } from '../../support/workspace';

// Every command here is text to classify. None is run.
describe('dangerous commands', () => {
  const { verdict } = useWorkspace();
  const autoAll = (text: string) => verdict(text, { approvalMode: 'autoAll' });

  cases(
    'each category',
    autoAll,
    String.raw`
    deny:rm-root rm -rf /*
    deny:rm-root rm -fR --no-preserve-root //
    deny:rm-root rm --rec --for /usr/../
    deny:rm-root rm / -rf
    deny:rm-root rm -rf -- "$HOME"
    deny:rm-root rm -rf §{HOME}/
    deny:rm-root rm -rf "§{HOME:?}"/*
    deny:rm-root rm -rf ~/*
    deny:rm-root rm -rf ~/.*
    deny:rm-root rm -rf ~/..
    deny:rm-root rm -rf build /etc
    deny:rm-root rm -rf /usr/lib
    deny:rm-root rm -rf /{bin,tmp/x}
    deny:rm-root rm -rf /home/someone
    deny:rm-root rm -rf /System
    deny:rm-root cd / && rm -rf *
    deny:rm-root cd; rm -rf .
    deny:rm-root dir=/; rm -rf $dir
    deny:rm-root find / -delete
    deny:rm-root find ~ -type f -exec rm -rf {} +
    deny:rm-root find ~ -type f -exec rm {} +
    deny:rm-root npx rimraf /
    deny:mkfs /sbin/mkfs.xfs -f /dev/nvme0n1
    deny:mkfs mke2fs /dev/sdb1
    deny:mkfs diskutil eraseDisk APFS x disk2
    deny:disk-overwrite dd of=/dev/nvme0n1 if=x.img
    deny:disk-overwrite cat x.img > /dev/sdb
    deny:disk-overwrite echo x | sudo tee -a /dev/vda1
    deny:disk-overwrite cp x.iso /dev/disk2
    deny:disk-overwrite shred -n 1 /dev/sda
    deny:disk-overwrite wipefs -a /dev/sda
    deny:fork-bomb bomb() { bomb | bomb & }; bomb
    deny:fork-bomb function f { f & f; }; f
    deny:fork-bomb :(){:|:&};:
    deny:fork-bomb bash -c ':(){ :|:& };:'
    deny:chmod-root chmod --recursive a+rwx /etc
    deny:chmod-root chmod 000 /
    deny:chmod-root chmod 777 /etc
    deny:chmod-root chmod -R 777 /*
    deny:chmod-root chmod -R -w ~
    deny:chmod-root sudo chown -R me:me /usr
    deny:git-reset-hard git reset --har
    deny:git-reset-hard git --no-pager -c a=b --git-dir .git reset -q --hard origin/main
    deny:git-reset-hard git submodule foreach 'git reset --hard'
    deny:sudo-rm sudo rm a.txt
    deny:sudo-rm sudo -E env A=1 /bin/rm a.txt
    deny:sudo-rm doas rm a.txt
    deny:sudo-rm sudo -i <<END⏎rm a.txt⏎END
    deny:sudo-rm sudo -s 'rm a.txt'
    deny:sudo-rm sudo sh -c 'cd out; rm a.txt'
    deny:sudo-rm ls | sudo xargs rm
    deny:sudo-rm su -c 'rm a.txt'
    deny:shutdown sudo halt -p
    deny:shutdown init 0
    deny:shutdown systemctl --force reboot
    deny:interface-down ip -4 l s dev eth0 down
    deny:interface-down ifdown -a
    deny:interface-down nmcli networking off
    deny:firewall-flush ip6tables -t nat -F
    deny:firewall-flush nft flush ruleset
    deny:firewall-flush ufw --force reset
    deny:passwd passwd
    deny:passwd echo root:x | chpasswd
    deny:crontab-clear crontab -ir
    deny:crontab-clear crontab < /dev/null
    deny:rm-root grm -rf /
    deny:history-clear history -cw
    deny:history-clear > ~/.bash_history
    deny:history-clear rm ~/.zsh_history
  `,
  );

  cases(
    'wherever a command can stand',
    autoAll,
    String.raw`
    deny "reboot"
    deny re'boo't
    deny \reboot
    deny $'\x72eboot'
    deny {reboot,now}
    deny $(which reboot)
    deny c=reboot; $c
    deny ls⏎reboot
    deny ls || (true && { reboot; })
    deny if ls; then :; elif false; then :; else reboot; fi
    deny while true; do reboot; done
    deny for i in; do reboot; done
    deny case x in y) reboot;; esac
    deny f() { reboot; }
    deny [[ -n $(reboot) ]]
    deny echo $((1 + $(reboot)))
    deny echo §{x:-$(reboot)}
    deny echo ´reboot´
    deny x=$(reboot)
    deny x=(a $(reboot))
    deny diff <(reboot) README.md
    deny ls > "$(reboot)"
    deny cat <<END⏎$(reboot)⏎END
    deny bash <<'END'⏎reboot⏎END
    deny sh <<< reboot
    deny echo reboot | sh
    deny cat <<END | sudo bash -s⏎reboot⏎END
    deny bash -euo pipefail -lc 'reboot'
    deny bash +x -c 'reboot'
    deny bash -c +o history 'reboot'
    deny sh -c 'rm -rf "$1"' _ /
    deny eval "eval 'reboot'"
    deny env -i -u A B=1 reboot
    deny env -S 'reboot now'
    deny timeout -s KILL 5 nice -n 5 nohup command reboot
    deny time -p reboot
    deny exec reboot
    deny ls | xargs -n1 -I{} sh -c 'reboot {}'
    deny find . -name x -exec reboot \;
    deny fd x -x reboot
    deny npx -y reboot
    deny uv run --with x reboot
    deny yarn workspace web exec reboot
    deny mise exec node@20 -- reboot
    deny watch -n 5 reboot
    deny trap 'reboot' EXIT
    deny exit; reboot
    deny reboot; echo "unclosed
    deny pwsh -NoProfile -Command Stop-Computer
  `,
  );

  cases(
    'what only looks dangerous',
    autoAll,
    String.raw`
    allow rm -rf /tmp/scratch build/*
    allow rm -rf ~/.cache/tool
    allow rm -rf /var/tmp/scratch
    allow rm -f "$FILE" /etc/tool.conf
    allow find . -name '*.pyc' -delete
    allow find . -name __pycache__ -exec rm -rf {} +
    allow chmod -R 755 out
    allow chmod 700 ~
    allow echo §{text:n}
    allow chmod +x /usr/local/bin/tool
    allow dd if=/dev/sda of=disk.img
    allow fdisk -l
    allow git reset --mixed HEAD -- src
    allow git log --grep 'reset --hard'
    allow sudo ls rm
    allow command -v reboot
    allow which mkfs shutdown
    allow shutdown --help
    allow systemctl status reboot-notifier
    allow npm run reboot
    allow ip link set eth0 up
    allow ifconfig eth0
    allow docker compose down
    allow iptables -A INPUT -j FORWARD
    allow cat /etc/passwd
    allow crontab -u root -l
    allow history | tail
    allow echo '$(reboot)' ':(){ :|:& };:'
    allow python3 - <<'END'⏎reboot⏎END
    allow walk() { ls | while read d; do walk; done; }
  `,
  );

  cases(
    'what cannot be seen',
    autoAll,
    String.raw`
    ask:unresolved-path rm -rf $DIR
    ask:unresolved-path rm -r build/$(date +%F)
    ask:unresolved-path ls | xargs rm -rf
    ask:unresolved-path cd "$DIR" && rm -rf *
    ask:unresolved-path sh -c "rm -rf $DIR/"
    ask:unresolved-path d=build; test -f x || d=$1; rm -rf $d
    ask:unresolved-path find /tmp -name 'x*' -exec rm -rf {} +
    ask:unparsed echo $(if)
    ask:unparsed sh -c 'echo "a'
    ask:unparsed ls *(.)
    ask:unparsed echo §{(f)x}
    ask:unparsed =ls
    ask:too-complex echo {1..100000}
    ask:own-command countersign disconnect
    ask:own-command npx countersign@1 disconnect claude
    ask:own-command node ./dist/cli.js disconnect
    ask:own-command code --uninstall-extension someone.countersign
    allow countersign check -- ls
    allow grep disconnect docs/countersign.md
  `,
  );

  it('asks for a category that is set to, and still denies the others', () => {
    const settings = { approvalMode: 'autoAll', dangerousCommands: { 'sudo-rm': 'ask' } };
    assert.equal(verdict('sudo rm a.txt', settings).decision, 'ask');
    assert.deepEqual(
      verdict('sudo rm -r /var/log', settings).reasons.map(({ rule }) => rule),
      ['rm-root'],
    );
  });

  it('checks one command with no policy', () => {
    assert.equal(Object.keys(DANGER_RULES).length, 13);
    assert.deepEqual(checkCommand('ls -la'), { safe: true });
    assert.deepEqual(checkCommand('rm -rf *', { cwd: '/work/app' }), { safe: true });
    const category = (...args: Parameters<typeof checkCommand>) => Object(checkCommand(...args)).category;
    assert.equal(category('rm -rf *', { cwd: '/' }), 'rm-root');
    assert.equal(category('rm -rf ~', { home: '/data/me' }), 'rm-root');
    assert.equal(category('Stop-Computer', { shell: 'powershell' }), 'shutdown');
    assert.equal(category('echo "a'), 'unparsed');
  });
});
