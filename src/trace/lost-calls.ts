import { indexBy } from "../model/index-by.js";
import type { Site } from "../source/instrument.js";
import { plainName } from "../source/outline.js";
import type { ValueTable } from "./value-table.js";

/**
 * The functions that the reference called in the failing step, and that the port has and names nowhere. Each comes with the
 * first site of the port's function that is named as its caller is.
 */
export function lostCalls([theirs, ours]: [ValueTable, ValueTable], failing: number): [caller: Site, name: string][] {
  const ranIn = ({ site, starts, length }: ValueTable): Set<number> => new Set(site.subarray(starts[failing], length));
  const named = new Set(
    ours.sites.flatMap(({ calls, reads }) => [...calls, ...reads.map((name) => name.replace(".", ""))]),
  );
  const entered = new Set(ours.entered.flatMap((times) => [...times.keys()]));
  const functions = indexBy(ours.sites, ({ kind, name }) => (kind === "function" && name ? [plainName(name)] : []));
  const ran = [...ranIn(ours)].map((id) => ours.sites[id] as Site).filter(({ kind }) => kind !== "parameter");
  const chains = [...new Set(theirs.chain.subarray(theirs.starts[failing], theirs.length))];
  return chains.flatMap((chain): [Site, string][] => {
    const { site = 0, from = 0 } = theirs.chains[chain] ?? {};
    const [name, caller] = [plainName(theirs.sites[site]?.name ?? ""), theirs.sites[from]?.function];
    const [own, twin] = functions.get(name) ?? [];
    const at = caller && ran.find((one) => plainName(one.function ?? "") === plainName(caller));
    return own && !twin && at && !named.has(name) && !entered.has(own.id) ? [[at, own.name]] : [];
  });
}
