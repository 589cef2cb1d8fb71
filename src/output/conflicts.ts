const CONFLICT = /^<{7} .*\r?\n([\s\S]*?)(?:^\|{7}[\s\S]*?)?^={7}\r?\n([\s\S]*?)^>{7} .*\r?\n/gm;

/** The text as each branch had it, if a merge has left a conflict in it. Otherwise the text alone. */
export function sidesOf(text: string): [ours: string, theirs?: string] {
  const ours = text.includes('\n=======') ? text.replace(CONFLICT, '$1') : text;
  return ours === text ? [text] : [ours, text.replace(CONFLICT, '$2')];
}
