// The video with its boxes, or the stills where it cannot play.
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
const BROWSERS_OPEN = /\.(mp4|m4v|mov|webm|mkv|ogv)$/i;
const NUDGE_SECONDS = 0.002; // Seeking to a frame's exact time can land on the frame before.

class Player {
  // `onTime` hears of each moment that is shown, once the reader has asked for one.
  constructor(root, footage, parts, onTime) {
    Object.assign(this, { root, footage, onTime });
    for (const name of ["video", "img", "input"]) this[name] = root.querySelector(name);
    this.boxes = new Boxes(this.find(".screen"), parts);
    this.still = footage.stills[0]; // It stands in for the video until that first plays.
    this.connectControls();
    this.connectDialog(root.nextElementSibling);
    if (footage.url) this.connectVideo();
    else this.fallBack(footage.problem);
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(root);
    this.draw();
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  get time() {
    return this.still?.time ?? this.video.currentTime;
  }

  connectControls() {
    const { video, input } = this;
    this.find(".play").onclick = video.onclick = () => (video.paused ? this.play() : video.pause());
    this.find(".mute").onclick = () => (video.muted = !video.muted);
    this.find(".previous").onclick = () => this.pauseOn(this.neighbour(-1));
    this.find(".next").onclick = () => this.pauseOn(this.neighbour(1));
    this.img.onclick = () => this.find(".enlarge").click();
    input.oninput = () => this.seek(input.valueAsNumber);
  }

  connectDialog(dialog) {
    const button = this.find(".enlarge");
    const move = (isLarge) => {
      if (isLarge) dialog.append(this.root);
      else dialog.before(this.root);
      button.ariaPressed = isLarge;
    };
    button.onclick = () => {
      if (dialog.open) return dialog.close();
      move(true);
      dialog.showModal();
      button.focus();
    };
    dialog.onclose = () => {
      move(false);
      button.focus();
    };
  }

  connectVideo() {
    const { video, footage } = this;
    const unplayable = `This browser cannot play ${footage.path}. An MP4 file with H.264 plays everywhere.`;
    const missing = `The video is missing from ${footage.path}, or this browser cannot open it.`;
    // Browsers give both faults one code. Only a file that was found gets as far as a decoder.
    const isUnplayable = () => !BROWSERS_OPEN.test(footage.path) || /demux|decod|metadata/i.test(video.error.message);
    video.onerror = () => this.fallBack(isUnplayable() ? unplayable : missing);
    video.onloadedmetadata = () => {
      if (!video.videoWidth) return this.fallBack(unplayable); // Only its sound could play.
      this.input.max = video.duration;
      this.draw();
    };
    video.onplay = video.onpause = video.onvolumechange = () => {
      this.find(".play").ariaPressed = !video.paused;
      this.find(".mute").ariaPressed = video.muted;
      this.follow();
    };
    video.onseeked = () => this.draw();
    video.src = footage.url;
  }

  fallBack(problem) {
    const { stills } = this.footage;
    this.still = this.nearestStill(this.time, stills);
    this.cannotPlay = true;
    this.video.pause();
    for (const part of all(this.root, stills.length ? ".play, .mute, input" : ".screen, .controls")) {
      part.hidden = true;
    }
    this.find(".problem").textContent = stills.length ? `${problem} Stills take its place.` : problem;
    this.draw();
  }

  // Plays from `start`. With no video, shows the still nearest to `best`, if there is one before `end`.
  show(start, end, best = start) {
    if (this.cannotPlay) {
      const own = this.footage.stills.filter(({ time }) => start <= time && time <= end);
      return own.length && this.pauseOn(this.nearestStill(best, own));
    }
    this.seek(start + NUDGE_SECONDS);
    this.play();
  }

  play() {
    [this.still, this.isStarted] = [undefined, true];
    this.video.play().catch(() => {}); // A pause may overtake it, and `onerror` tells of faults.
  }

  seek(time) {
    [this.still, this.isStarted] = [undefined, true];
    this.video.currentTime = time;
    this.draw();
  }

  pauseOn(still) {
    if (!still) return;
    this.video.pause();
    if (!this.cannotPlay) return this.seek(still.time + NUDGE_SECONDS);
    [this.still, this.isStarted] = [still, true];
    this.draw();
  }

  nearestStill(time, stills) {
    return stills.toSorted((a, b) => Math.abs(a.time - time) - Math.abs(b.time - time))[0];
  }

  neighbour(direction) {
    const onward = this.footage.stills.filter(({ time }) => direction * (time - this.time) > 2 * NUDGE_SECONDS);
    return this.nearestStill(this.time, onward);
  }

  follow() {
    cancelAnimationFrame(this.request);
    this.draw();
    if (!this.video.paused) this.request = requestAnimationFrame(() => this.follow());
  }

  draw() {
    const { video, img, still, time } = this;
    const size = this.footage.stills[0]?.size ?? [video.videoWidth || 16, video.videoHeight || 9];
    this.root.style.setProperty("--ratio", size[0] / size[1]);
    [img.hidden, video.hidden] = [!still, Boolean(still)];
    if (still && this.drawn !== still) Object.assign(img, { src: still.url, alt: `The video at ${clock(time)}` });
    this.drawn = still;
    this.input.value = time;
    this.input.ariaValueText = clock(time);
    const { stills } = this.footage;
    const whole = this.cannotPlay ? `, still ${stills.indexOf(still) + 1} of ${stills.length}` : ` / ${clock(video.duration || 0)}`;
    this.find(".time").textContent = clock(time) + whole;
    this.boxes.draw(time, size, Boolean(still));
    if (this.isStarted) this.onTime(time);
  }
}
