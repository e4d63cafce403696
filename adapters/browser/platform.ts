// All that differs between Linux, macOS and Windows.
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, join, resolve } from "node:path";

export type Family = "chromium" | "firefox";

const WINDOWS = process.platform === "win32";
const MACOS = process.platform === "darwin";

/** A family's names on PATH, and its places in the folders of applications. The first that is found is used. */
const PLACES: Record<Family, { names: string[]; macos: string[]; windows: string[] }> = {
  chromium: {
    names: ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"],
    macos: ["Chromium", "Google Chrome", "Microsoft Edge"].map((name) => `${name}.app/Contents/MacOS/${name}`),
    windows: [
      "Chromium/Application/chrome.exe",
      "Google/Chrome/Application/chrome.exe",
      "Microsoft/Edge/Application/msedge.exe",
    ],
  },
  firefox: {
    names: ["firefox", "firefox-esr"],
    macos: ["Firefox.app/Contents/MacOS/firefox"],
    windows: ["Mozilla Firefox/firefox.exe"],
  },
};

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function within(folders: (string | undefined)[], names: string[]): string[] {
  return names.flatMap((name) => folders.flatMap((folder) => (folder ? resolve(folder, name) : [])));
}

function onPath(names: string[]): string[] {
  const files = names.map((name) => (WINDOWS && !/\.exe$/i.test(name) ? `${name}.exe` : name));
  return within((process.env.PATH ?? "").split(delimiter), files);
}

function placesOf(family: Family): string[] {
  const { names, macos, windows } = PLACES[family];
  const { PROGRAMFILES, "PROGRAMFILES(X86)": older, LOCALAPPDATA } = process.env;
  return [
    ...onPath(names),
    ...(MACOS ? within(["/Applications", join(homedir(), "Applications")], macos) : []),
    ...(WINDOWS ? within([PROGRAMFILES, older, LOCALAPPDATA], windows) : []),
  ];
}

/** `wanted` is a family, a program, or nothing for any browser. */
export function findBrowser(wanted: string | undefined): { family: Family; program: string } {
  if (wanted === undefined || wanted === "chromium" || wanted === "firefox") {
    for (const family of wanted ? ([wanted] as const) : (["chromium", "firefox"] as const)) {
      const program = placesOf(family).find(isProgram);
      if (program) return { family, program };
    }
    throw new Error(`Found no ${wanted ?? "chromium or firefox"}. Install it, or name its program as "browser".`);
  }
  const program = (basename(wanted) === wanted ? onPath([wanted]) : [resolve(wanted)]).find(isProgram);
  if (!program) throw new Error(`Found no program ${wanted}. "browser" is chromium, firefox, or a browser's program.`);
  return { family: /firefox|librewolf|waterfox/i.test(basename(program)) ? "firefox" : "chromium", program };
}

/** Chromium refuses to start as root with its sandbox on, and root is usual in a container. */
export const CAN_SANDBOX = process.getuid?.() !== 0;

/** Keeps what a browser writes beside its profile, such as caches and crash reports, in `folder` too. */
export function browserEnvironment(folder: string): NodeJS.ProcessEnv {
  if (WINDOWS) return { ...process.env, TEMP: folder, TMP: folder };
  if (MACOS) return { ...process.env, TMPDIR: folder };
  const homes = ["HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"].map((name) => [name, folder]);
  // A session's bus would start services that outlive the browser.
  return { ...process.env, ...Object.fromEntries(homes), DBUS_SESSION_BUS_ADDRESS: "disabled:" };
}
