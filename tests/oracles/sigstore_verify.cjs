// Reads {root, bundles} on standard input, and prints whether npm's own verifier accepts each.
const path = require('path');
const npm = (name) => require(path.join(process.argv[2], 'npm', 'node_modules', '@sigstore', name));
const { Verifier, toSignedEntity, toTrustMaterial } = npm('verify');

const { root, bundles } = JSON.parse(require('fs').readFileSync(0, 'utf8'));
const verifier = new Verifier(toTrustMaterial(npm('protobuf-specs').TrustedRoot.fromJSON(root)));

function accepts(bundle) {
  try {
    verifier.verify(toSignedEntity(npm('bundle').bundleFromJSON(bundle)));
    return true;
  } catch {
    return false;
  }
}

console.log(JSON.stringify(bundles.map(accepts)));
