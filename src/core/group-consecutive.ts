/** Splits `items` into consecutive groups, starting a new group wherever `continuesGroup` returns false. */
export function groupConsecutive<T>(
  items: T[],
  continuesGroup: (item: T, previous: T, group: [T, ...T[]]) => boolean,
): [T, ...T[]][] {
  const groups: [T, ...T[]][] = []
  for (let index = 0; index < items.length; index++) {
    const item = items[index] as T
    const group = groups[groups.length - 1]
    if (group && continuesGroup(item, items[index - 1] as T, group)) group.push(item)
    else groups.push([item])
  }
  return groups
}
