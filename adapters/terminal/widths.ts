// Curses places its cursor by the C library's widths. Where the emulator's differ, later text lands in the wrong cells.
import { Unicode11Addon } from "@xterm/addon-unicode11";
import type { IUnicodeVersionProvider, Terminal } from "@xterm/headless";

/** Emoji that the addon's table predates. They are listed, since Node's own tables change with its version. */
const LATER_EMOJI = /[\u{1f6d6}-\u{1f6df}\u{1f6fb}\u{1f6fc}\u{1f7f0}\u{1f90c}\u{1f972}-\u{1f9ff}\u{1fa70}-\u{1faff}]/u;

/** xterm.js starts with the widths of Unicode 6, in which an emoji takes one cell. */
export function useEmojiWidths({ unicode }: Terminal): void {
  const register = (provider: IUnicodeVersionProvider): void => {
    const width = provider.wcwidth.bind(provider);
    provider.wcwidth = (code) => (code > 0xffff && LATER_EMOJI.test(String.fromCodePoint(code)) ? 2 : width(code));
    unicode.register(provider);
    unicode.activeVersion = provider.version;
  };
  new Unicode11Addon().activate({ unicode: { register } });
}
