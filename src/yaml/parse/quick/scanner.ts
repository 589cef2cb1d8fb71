import { LIMITS, mebibytes } from '../../limits.js';
import type { Anchors } from '../anchors.js';
import { tooDeep, tooLarge } from '../syntax-errors.js';

/** Thrown where a text is beyond the quick parser. The full one then reads it, or says what is wrong. */
export const DECLINED = Symbol('declined');

const SPACE = 0x20;

/** A position in the text, and the limits. Patterns must be sticky. */
export class Scanner {
  /** Where the limit on size counts from. */
  protected origin: number;
  private readonly start: number;
  private entries = 0;

  constructor(
    protected readonly text: string,
    protected readonly anchors: Anchors,
    protected at = 0,
  ) {
    this.start = at;
    this.origin = at;
  }

  protected sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    return pattern.test(this.text);
  }

  protected skip(pattern: RegExp): void {
    if (!this.sees(pattern)) this.decline();
    this.at = pattern.lastIndex;
  }

  protected take(pattern: RegExp): string {
    const start = this.at;
    this.skip(pattern);
    return this.text.slice(start, this.at);
  }

  protected skipSpaces(): void {
    const { text } = this;
    let { at } = this;
    while (at < text.length && text.charCodeAt(at) === SPACE) at++;
    this.at = at;
  }

  protected decline(): never {
    throw DECLINED;
  }

  protected enter(depth: number): void {
    if (depth > LIMITS.depth) throw tooDeep(this.at);
  }

  protected countEntry(): void {
    if (++this.entries > LIMITS.entries) throw tooLarge(`${LIMITS.entries} keys and list items`, this.start);
  }

  protected checkSize(): void {
    if (this.at - this.origin > LIMITS.documentBytes)
      throw tooLarge(mebibytes(LIMITS.documentBytes), this.start);
  }
}
