/** The items under each of their names, in their order. */
export function indexBy<Item>(items: readonly Item[], namesOf: (item: Item) => Iterable<string>): Map<string, Item[]> {
  const index = new Map<string, Item[]>();
  for (const item of items) for (const name of namesOf(item)) if (!index.get(name)?.push(item)) index.set(name, [item]);
  return index;
}
