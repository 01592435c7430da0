/** How a command is contained. */
export type Containment = 'bubblewrap' | 'none';

export interface SandboxPolicy {
  containment?: Containment;
  filesystem: { writablePath: string };
  network?: { allowAll: boolean };
  timeoutMs?: number;
}

/** Lists the backends that work on this host. */
export function getAvailableBackends(): Containment[];

/** Runs a command under the policy, and returns its exit status. */
export function run(command: string[], policy: SandboxPolicy): number | null;
