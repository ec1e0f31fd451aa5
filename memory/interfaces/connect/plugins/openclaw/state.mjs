// What the plugin knows between events. OpenClaw loads a plugin several times in one process, and gives the
// events of one turn to different copies.

const MOST_ENTRIES = 1000;

/** A gateway runs for months, so the entry that was set longest ago makes room. */
class Recent extends Map {
  set(key, value) {
    this.delete(key);
    if (this.size >= MOST_ENTRIES) this.delete(this.keys().next().value);
    return super.set(key, value);
  }
}

/** The map of this name that all the copies share. */
export function shared(name) {
  return (globalThis[Symbol.for(`coherent-memory.${name}`)] ??= new Recent());
}
