// Where the reader is. The address names the view and the namespace. The rest, such as a query, is kept in
// the history entry's state, so that Back and a reload find it and the list of visited pages doesn't.

/** `#rules?namespace=work`, or a link's `#key=…&namespace=work`. */
export function address() {
  const [, view, query] = /^#?(?:(\w*)(?:\?|$))?(.*)$/s.exec(location.hash);
  const given = new URLSearchParams(query);
  return { view, namespace: given.get("namespace"), key: given.get("key") };
}

export function addressOf(view, namespace) {
  const fragment = `${view ?? ""}${namespace ? `?${new URLSearchParams({ namespace })}` : ""}`;
  return fragment ? `#${fragment}` : location.pathname;
}

export const kept = () => history.state ?? {};
export const keep = (changes) => history.replaceState({ ...kept(), ...changes }, "");
