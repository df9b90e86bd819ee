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
    /** Returns whether it was kept. If storage is off or full, the page works without it. */
    write(value) {
      try {
        sessionStorage.setItem(name, JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}
