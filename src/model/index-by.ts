/** The items under each of their keys, in their order. */
export function indexBy<Item, Key>(
  items: Iterable<Item>,
  keysOf: (item: Item, index: number) => Iterable<Key>,
): Map<Key, Item[]> {
  const byKey = new Map<Key, Item[]>();
  let index = 0;
  for (const item of items)
    for (const key of keysOf(item, index++)) if (!byKey.get(key)?.push(item)) byKey.set(key, [item]);
  return byKey;
}
