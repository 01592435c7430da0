import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const launcher =
  process.env.SAMPLE_LAUNCHER ?? fileURLToPath(new URL('bin/launcher', import.meta.url));

/** @type {typeof import('./index.d.ts').getAvailableBackends} */
export function getAvailableBackends() {
  return spawnSync('bwrap', ['--version']).status === 0 ? ['bubblewrap', 'none'] : ['none'];
}

/** @type {typeof import('./index.d.ts').run} */
export function run(command, policy) {
  const network = policy.network?.allowAll ? 'online' : 'offline';
  const [program, ...args] =
    policy.containment === 'none'
      ? command
      : [launcher, policy.filesystem.writablePath, network, ...command];
  return spawnSync(program, args, { stdio: 'inherit', timeout: policy.timeoutMs }).status;
}
