/** Runs a job one at a time. Calls that come during a run share one more, which sees all that they changed. */
export class Serial {
  private last: Promise<void> = Promise.resolve();
  private waiting?: Promise<void>;

  constructor(
    private readonly job: () => Promise<void>,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Resolves when a run that began after this call has ended. It never rejects. */
  run(): Promise<void> {
    this.waiting ??= this.last.then(() => {
      this.waiting = undefined;
      return this.job().catch(this.onError);
    });
    this.last = this.waiting;
    return this.last;
  }

  idle(): Promise<void> {
    return this.last;
  }
}
