// The README as the editor shows it on the extension's page. There a picture or a link works only from an https
// address, never from the package.

const HOSTED = /^(?:https:\/\/|ssh:\/\/)?(?:[^@/]+@)?(github\.com|gitlab\.com)[:/]([\w.-]+\/[\w./-]+?)(?:\.git)?\/?$/;
const PICTURE = /^(!\[[^\]]*\]\(|<img src=")(?!https:)(.+\n+)/gm;
const LINK = /\[([^\]]*)\]\((?!https:|#)([^)]+)\)/g;

/** Points pictures and links to the git remote. If that is on neither GitHub nor GitLab, it leaves them out. */
function extensionPage(readme, remote) {
  const [, host, project] = HOSTED.exec(remote.trim()) ?? [];
  if (!host) return readme.replace(PICTURE, '').replace(LINK, '$1');
  const repository = `https://${host}/${project}`;
  return readme.replace(PICTURE, `$1${repository}/raw/HEAD/$2`).replace(LINK, `[$1](${repository}/blob/HEAD/$2)`);
}

module.exports = { extensionPage };
