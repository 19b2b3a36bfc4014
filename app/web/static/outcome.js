// A task's undesired outcome, in words.

import { duration } from "./format.js";

/** The card spells a limit as an ISO 8601 duration, in which a year is 365 days. */
function limitSeconds(text) {
  const sizes = { Y: 365 * 86400, D: 86400, H: 3600, M: 60, S: 1 };
  return [...text.matchAll(/([\d.]+)(\D)/g)].reduce((sum, [, amount, unit]) => sum + amount * sizes[unit], 0);
}

export function outcomeText({ activity, attribute, equals, longer_than: limit }) {
  if (limit) return `The case takes longer than ${duration(limitSeconds(limit))}`;
  return attribute ? `${attribute} is ${equals}` : `The case reaches ${activity.map((name) => `“${name}”`).join(" or ")}`;
}
