/** The server ends a watch after two minutes, so one that works is heard from at least that often. */
const LONGEST_SILENCE = 180_000;
/** A watch sends nothing when it opens, so it counts as open if it hasn't been refused by this time. */
const OPENING_TIME = 2_000;
/** A watch that breaks within this span was most likely cut by a load balancer for being quiet, which is no fault. */
const IDLE_CUT = { from: 20_000, to: 120_000 };

/** The signs of life of one watch. */
export class Pulse {
  private lastHeard = Date.now();
  private failing = false;

  get isAlive(): boolean {
    return !this.failing && Date.now() - this.lastHeard < LONGEST_SILENCE;
  }

  beat(): void {
    this.lastHeard = Date.now();
    this.failing = false;
  }

  /** For a kind that can't be listed, and so isn't watched. */
  retire(): void {
    this.lastHeard = Infinity;
  }

  /** Follows one attempt to watch, from its request to its end. */
  async during<T>(attempt: Promise<T>): Promise<T> {
    const start = Date.now();
    const opened = setTimeout(() => (this.failing = false), OPENING_TIME);
    try {
      const ending = await attempt;
      this.beat();
      return ending;
    } catch (thrown) {
      const duration = Date.now() - start;
      if (duration > IDLE_CUT.from && duration < IDLE_CUT.to) this.beat();
      else this.failing = true;
      throw thrown;
    } finally {
      clearTimeout(opened);
    }
  }
}
