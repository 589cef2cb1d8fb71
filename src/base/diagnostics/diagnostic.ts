import type { Code } from './codes.js';

/** Where a finding is. Lines and columns count from 1. */
export interface Place {
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
  readonly object?: ObjectReference;
  /** A path in the object, such as `spec.traffic[0].percent`. */
  readonly field?: string;
}

/** Names a Kubernetes object, or the state file. */
export interface ObjectReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

/** A finding about the user's input or cluster. */
export interface Diagnostic extends Place {
  readonly severity: 'error' | 'warning';
  readonly code: Code;
  /** The cause. */
  readonly message: string;
  /** The fix. */
  readonly hint: string;
}

export function error(code: Code, message: string, hint: string, place: Place = {}): Diagnostic {
  return { severity: 'error', code, message, hint, ...place };
}

export function warning(code: Code, message: string, hint: string, place: Place = {}): Diagnostic {
  return { severity: 'warning', code, message, hint, ...place };
}

export function asWarning(diagnostic: Diagnostic, message = diagnostic.message): Diagnostic {
  return { ...diagnostic, severity: 'warning', message };
}

/** Turns an error that stops only `render` into a warning, for a command that can go on. */
export function failsRenderLater(found: Diagnostic): Diagnostic {
  return isError(found) ? asWarning(found, `${found.message}; render fails until this is fixed`) : found;
}

export function isError(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === 'error';
}

/** Each finding once. Targets that share a file repeat its faults, as do the states of a schedule. */
export function distinct(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return [...new Map(diagnostics.map((finding) => [JSON.stringify(finding), finding])).values()];
}

/** Ends the work in hand with findings for the user. Any other exception is a bug. */
export class Failure extends Error {
  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(diagnostics.find(isError)?.message);
  }
}

export function fail(code: Code, message: string, hint: string, place?: Place): never {
  throw new Failure([error(code, message, hint, place)]);
}

/** Runs `work`, and returns its Failure as a value. */
export function attempt<T>(work: () => T): T | Failure {
  try {
    return work();
  } catch (thrown) {
    return asValue(thrown);
  }
}

/** For `catch`: returns a Failure, and throws anything else again. */
export function asValue(thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown;
  throw thrown;
}
