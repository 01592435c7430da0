// Usage: npm_unpack.cjs NPM_FOLDER TARBALL...
// Unpacks each tarball into TARBALL.out with npm's own pacote, and prints which ones it accepted.
'use strict';
const { createRequire } = require('node:module');

const [npmFolder, ...tarballs] = process.argv.slice(2);
const pacote = createRequire(`${npmFolder}/`)('pacote');

async function main() {
  const accepted = [];
  for (const tarball of tarballs) {
    const options = { cache: `${tarball}.cache`, umask: 0o22, offline: true };
    accepted.push(await pacote.extract(`file:${tarball}`, `${tarball}.out`, options)
      .then(() => true, () => false));
  }
  console.log(JSON.stringify(accepted));
}

main();
