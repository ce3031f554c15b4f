/** Something that happened, to be done again at its time. */
export interface Happening {
  atMs: number;
  play(): void;
}

interface Head {
  next: Happening;
  rest: Iterator<Happening>;
  place: number;
}

function isBefore(one: Head, other: Head): boolean {
  return one.next.atMs < other.next.atMs || (one.next.atMs === other.next.atMs && one.place < other.place);
}

export function byTime(happenings: Happening[]): Happening[] {
  return happenings.sort((one, other) => one.atMs - other.atMs);
}

/** Joins streams that are each in order of time. Within one moment, the earlier stream comes first. */
export function* merged(streams: readonly Iterable<Happening>[]): Generator<Happening> {
  const heads = streams.flatMap((stream, place): Head[] => {
    const rest = stream[Symbol.iterator]();
    const first = rest.next();
    return first.done ? [] : [{ next: first.value, rest, place }];
  });
  // A sorted list is a binary heap already.
  heads.sort((one, other) => (isBefore(one, other) ? -1 : 1));
  for (let head = heads[0]; head; head = heads[0]) {
    yield head.next;
    const following = head.rest.next();
    if (following.done) head = heads.pop() as Head;
    else head.next = following.value;
    if (heads.length > 0) sink(heads, head);
  }
}

/** Puts `head` in the heap in place of its top. */
function sink(heap: Head[], head: Head): void {
  let place = 0;
  for (let child = 1; child < heap.length; child = 2 * place + 1) {
    const sibling = heap[child + 1];
    if (sibling && isBefore(sibling, heap[child] as Head)) child += 1;
    if (!isBefore(heap[child] as Head, head)) break;
    heap[place] = heap[child] as Head;
    place = child;
  }
  heap[place] = head;
}
