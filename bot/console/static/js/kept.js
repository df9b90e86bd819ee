/** A value that outlives a reload of this tab, where the browser allows that. */
export function kept(name, otherwise) {
  return {
    read() {
      try {
        return JSON.parse(sessionStorage.getItem(name)) ?? otherwise;
      } catch {
        return otherwise;
      }
    },
    write(value) {
      try {
        sessionStorage.setItem(name, JSON.stringify(value));
      } catch {
        // Storage is off or full. The page works without it.
      }
    },
  };
}
