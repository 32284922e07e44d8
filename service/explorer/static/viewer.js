// Ties a timeline to the sentences that point at it, its slider, the scene and the video.

import { element, request, say } from "./site.js";
import { Timeline } from "./timeline.js";

const STEP_S = 0.1;
/** A keypoint is true of one moment. It is drawn this long on either side, fading. */
const KEYPOINT_S = 0.5;

export class Viewer {
  /** `headers` go with each request. `onChange` is called when the user moves or chooses. */
  constructor(place, { scope = place, headers, onChange = () => {} } = {}) {
    Object.assign(this, { place, scope, headers, onChange });
    this.slider = place.querySelector(".ruler input");
    this.video = place.querySelector("video");
    this.keypoints = [...place.querySelectorAll(".keypoint")];
    this.timeline = new Timeline(place.querySelector(".stage"), (...chosen) =>
      this.#chose(...chosen),
    );
    scope.addEventListener(
      "click",
      ({ target }) => target.matches(".points") && this.#point(target),
    );
    if (this.slider) this.#attachSlider();
    if (this.video) this.#attachVideo();
  }

  get seconds() {
    return this.slider.valueAsNumber;
  }

  seek(seconds) {
    if (!this.slider) return;
    this.#show(seconds);
    if (this.video?.readyState) this.video.currentTime = this.seconds;
    this.onChange();
  }

  #chose(keys, record) {
    for (const pointer of this.scope.querySelectorAll(".points")) {
      pointer.setAttribute("aria-pressed", pointer.dataset.keys === keys.join(" "));
    }
    const entities = [...keys, record?.dataset.owner];
    for (const point of this.keypoints) {
      point.classList.toggle("chosen", entities.includes(point.dataset.owner));
    }
    const { start, end } = record?.dataset ?? {};
    if (start && this.slider && !(start <= this.seconds && this.seconds < end)) this.seek(start);
    this.onChange();
  }

  #point(pointer) {
    const again = pointer.getAttribute("aria-pressed") === "true" && !pointer.dataset.at;
    this.timeline.choose(again ? [] : pointer.dataset.keys.split(" "));
    pointer.setAttribute("aria-pressed", !again);
    if (pointer.dataset.at) return this.seek(pointer.dataset.at);
    const record = this.timeline.byKey.get(this.timeline.chosen[0]);
    const { top, bottom } = record?.getBoundingClientRect() ?? {};
    const hidden = top < 0 || bottom > innerHeight - 60;
    record?.scrollIntoView({ block: hidden ? "center" : "nearest", inline: "nearest" });
  }

  #attachSlider() {
    const { slider, timeline } = this;
    const { left, right } = timeline.svg.dataset;
    const { width } = timeline.svg.viewBox.baseVal;
    slider.style.setProperty("--from", `${(100 * left) / width}%`);
    slider.style.setProperty("--span", `${(100 * (right - left)) / width}%`);
    slider.addEventListener("input", () => this.seek(this.seconds.toFixed(1)));
    slider.addEventListener("keydown", (event) => {
      const steps = {
        ArrowLeft: -1,
        ArrowDown: -1,
        ArrowRight: 1,
        ArrowUp: 1,
        PageDown: -10,
        PageUp: 10,
      };
      if (!(event.key in steps) || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.seek((this.seconds + steps[event.key] * STEP_S).toFixed(1));
    });
    this.sceneAt = this.seconds;
    this.#show(this.seconds);
  }

  async #attachVideo() {
    const { video, headers } = this;
    const fail = (message) => say(this.place.querySelector(".player .error"), message);
    const follow = () => {
      if (Math.abs(video.currentTime - Math.min(this.seconds, video.duration)) > 0.01) {
        this.#show(video.currentTime);
      }
      if (!video.paused) requestAnimationFrame(follow);
      else this.onChange();
    };
    video.addEventListener("loadedmetadata", () => (video.currentTime = this.seconds));
    video.addEventListener("play", follow);
    video.addEventListener("seeking", () => video.paused && follow());
    video.addEventListener("error", () =>
      fail("This browser cannot play the video. H.264 plays in all."),
    );
    try {
      // A player cannot send a token, so a private video is fetched whole.
      const { source } = video.dataset;
      video.src = headers
        ? URL.createObjectURL(await (await request(source, { headers })).blob())
        : source;
    } catch (error) {
      fail(error.message);
    }
  }

  #show(seconds) {
    this.slider.value = seconds;
    const clock = `${this.seconds.toFixed(1)} s`;
    this.place.querySelector(".clock").value = clock;
    this.slider.setAttribute("aria-valuetext", clock);
    this.timeline.moveCursor(this.seconds);
    for (const point of this.keypoints) {
      const distance = Math.abs(point.dataset.at - this.seconds) / KEYPOINT_S;
      point.classList.toggle("near", distance <= 1);
      point.style.opacity = 1 - 0.6 * distance;
    }
    this.#loadScene();
  }

  /** One request at a time, and always one for where the slider came to rest. */
  async #loadScene() {
    if (this.loading) return;
    this.loading = true;
    const scene = this.place.querySelector(".scene");
    const playing = () => this.video && !this.video.paused;
    try {
      while (Math.abs(this.sceneAt - this.seconds) > (playing() ? STEP_S : 0)) {
        this.sceneAt = this.seconds;
        const url = `${this.place.dataset.scene}&t=${this.moment}`;
        scene.innerHTML = await (await request(url, { headers: this.headers })).text();
      }
    } catch (error) {
      scene.replaceChildren(element("p", { class: "error", role: "alert" }, error.message));
    }
    this.loading = false;
  }

  /** The time in milliseconds' precision, never rounded past the clip's end. */
  get moment() {
    return String(Math.floor(this.seconds * 1000 + 1e-6) / 1000);
  }
}
