import { canonicalJson } from "../json/canonical-json.js";
import type { Json } from "../json/json.js";
import type { Checkpoint } from "../model/observation.js";
import type { UnreadViews } from "../rpc/reply-reader.js";

/** A checkpoint with the views that another thread has hashed. Their values are parsed only if something asks for them. */
export function withUnread(checkpoint: Checkpoint, { digests, read }: UnreadViews): Checkpoint {
  const channels = [...digests.keys()].filter((channel) => checkpoint.digests.has(channel));
  for (const channel of channels) checkpoint.digests.set(channel, digests.get(channel) as string);
  const whole = (): Checkpoint => {
    const views = channels.length > 0 ? read() : {};
    for (const channel of channels.splice(0)) {
      const view = views[channel] as Json;
      checkpoint.raw.set(channel, view);
      checkpoint.views.set(channel, view);
      checkpoint.texts.set(channel, canonicalJson(view));
    }
    return checkpoint;
  };
  return {
    ...checkpoint,
    get raw() {
      return whole().raw;
    },
    get views() {
      return whole().views;
    },
    get texts() {
      return whole().texts;
    },
  };
}
