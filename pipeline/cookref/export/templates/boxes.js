// Boxes over a picture. Their labels stand in a strip below it, so they can cover nothing.
const LONGEST_GLIDE_SECONDS = 1.5; // A track has a box about every second while its thing is in view.
const HOLD_SECONDS = 0.5;
const LEAST_OVERLAP = 0.1;

function overlap(a, b) {
  const area = ([left, top, right, bottom]) => Math.max(right - left, 0) * Math.max(bottom - top, 0);
  const shared = area(a.map((side, index) => (index < 2 ? Math.max : Math.min)(side, b[index])));
  return shared / (area(a) + area(b) - shared);
}

// A box glides between neighbours, but not across a gap or a jump.
function boxAt(track, time) {
  const before = track.findLast((box) => box.time <= time);
  const after = track.find((box) => box.time > time);
  const nearest = !after || (before && time - before.time <= after.time - time) ? before : after;
  const span = before && after ? after.time - before.time : Infinity;
  if (span <= LONGEST_GLIDE_SECONDS && overlap(before.xyxy, after.xyxy) >= LEAST_OVERLAP) {
    const share = (time - before.time) / span;
    return { ...nearest, xyxy: before.xyxy.map((side, index) => side + share * (after.xyxy[index] - side)) };
  }
  return Math.abs(nearest.time - time) <= HOLD_SECONDS ? nearest : undefined;
}

class Boxes {
  constructor(screen, parts) {
    this.screen = screen;
    const middle = ({ track: [{ xyxy }] }) => xyxy[0] + xyxy[2];
    const boxed = Object.entries(parts).filter(([, part]) => part.track?.length);
    this.things = boxed.sort(([, a], [, b]) => middle(a) - middle(b)).map(([key, part]) => {
      const box = element("span", `box ${part.kind}`);
      const label = element("button", `label ${part.kind}`, part.name);
      const leader = shape("line", { class: part.kind });
      if (part.kind !== "nominal" && part.holds) label.append(" ", element("small", "", `(${part.holds})`));
      box.dataset.key = label.dataset.key = key;
      box.hidden = label.hidden = true;
      screen.querySelector(".frame").append(box);
      screen.querySelector(".labels").append(label);
      return { track: part.track, segment: parts[`s:${part.step}`].segment, box, label, leader };
    });
  }

  // `size` is the video's, in which boxes count. A still shows only the boxes of its own moment.
  draw(time, size, isStill) {
    const shown = this.things.filter(({ track, segment, box, label }) => {
      const isInStep = !segment || (segment[0] <= time && time < segment[1]);
      const own = isStill ? track.find((box) => box.time === time) : isInStep && boxAt(track, time);
      box.hidden = label.hidden = !own;
      if (!own) return false;
      const [left, top, right, bottom] = own.xyxy.map((side, index) => (100 * side) / size[index % 2]);
      box.style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
      for (const part of [box, label]) part.classList.toggle("unsure", own.unsure);
      return true;
    });
    const origin = this.screen.getBoundingClientRect();
    const ends = shown.map(({ box, label }) => [box.getBoundingClientRect(), label.getBoundingClientRect()]);
    const leaders = shown.map(({ leader }, index) => {
      const [from, to] = ends[index];
      const x = to.left + to.width / 2;
      leader.setAttribute("x1", clamp(x, from.left + 4, from.right - 4) - origin.left);
      leader.setAttribute("y1", from.bottom - origin.top);
      leader.setAttribute("x2", x - origin.left);
      leader.setAttribute("y2", to.top - origin.top);
      return leader;
    });
    this.screen.querySelector(".leaders").replaceChildren(...leaders);
  }
}
