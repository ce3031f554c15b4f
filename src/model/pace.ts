const waiting: (() => void)[] = [];

function releaseOne(): void {
  waiting.shift()?.();
  if (waiting.length > 0) setImmediate(releaseOne);
}

/**
 * Awaited before each piece of a long read. One piece runs in each turn of the event loop, of all the reads
 * under way, so a thousand of them delay the door no more than one does.
 */
export function letOthersRun(): Promise<void> {
  return new Promise((resolve) => {
    if (waiting.push(resolve) === 1) setImmediate(releaseOne);
  });
}
