/** Runs work one after another for each key. Different keys never wait for each other. */
export class KeyedQueue {
  private readonly tails = new Map<string, Promise<unknown>>();

  take<Value>(key: string, work: () => Promise<Value>): Promise<Value> {
    const result = (this.tails.get(key) ?? Promise.resolve()).then(work);
    const leave = (): boolean => this.tails.get(key) === tail && this.tails.delete(key);
    const tail: Promise<unknown> = result.then(leave, leave);
    this.tails.set(key, tail);
    return result;
  }

  async idle(): Promise<void> {
    while (this.tails.size > 0) await Promise.all(this.tails.values());
  }
}
