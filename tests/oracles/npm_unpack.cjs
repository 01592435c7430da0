// Usage: npm_unpack.cjs NPM_FOLDER TARBALL...
// Unpacks each tarball into TARBALL.out with npm's own pacote, and prints which ones it accepted.
'use strict';
const { createRequire } = require('node:module');

const [npmFolder, ...tarballs] = process.argv.slice(2);
const pacote = createRequire(`${npmFolder}/`)('pacote');

// On some tarballs npm crashes, or waits for ever with nothing left to do: then it gives no answer.
function unpack(tarball) {
  return new Promise((resolve) => {
    for (const event of ['uncaughtException', 'beforeExit']) {
      process.removeAllListeners(event).on(event, () => setImmediate(resolve, null));
    }
    const options = { cache: `${tarball}.cache`, umask: 0o22, offline: true };
    pacote.extract(`file:${tarball}`, `${tarball}.out`, options)
      .then(() => resolve(true), () => resolve(false));
  });
}

async function main() {
  const accepted = [];
  for (const tarball of tarballs) {
    accepted.push(await unpack(tarball));
  }
  process.removeAllListeners('beforeExit');
  console.log(JSON.stringify(accepted));
}

main();
