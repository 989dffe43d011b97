// What every screen draws with. Its unit is a hundredth of the content's shorter side.

export const WHITE = "#f2f8ff", MIST = "#9db4d0", CYAN = "#45dcff", ROSE = "#ff5fb8", AMBER = "#ffc46b";
export const TURN = 2 * Math.PI;
const FONT = 'Inter, "SF Pro Display", "Segoe UI", "Helvetica Neue", Roboto, Arial, sans-serif';

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** The share of the way to its goal that an eased value covers in `dt` seconds. */
export const easing = (dt, seconds) => 1 - Math.exp(-dt / seconds);

const LEADING = 1.25;
const SPACED_SCRIPTS = ["Latn", "Cyrl", "Grek"]; // letter spacing pulls the words of others apart

export class Pen {
  context = document.createElement("canvas").getContext("2d");

  resize(width, height) {
    Object.assign(this.context.canvas, { width, height });
    this.wrapped = new Map();
    this.unit = Math.min(width, height) / 100;
    this.width = width / this.unit;
    this.height = height / this.unit;
    /** Squarer content is for a cone, which shows it small, so fine print must be larger. */
    this.compact = this.width < 150;
    this.tall = this.height > 120;
  }

  /** A tag such as "pt-BR". It decides capitals, where lines break and which way they run. */
  set language(tag) {
    this.locale = new Intl.Locale(tag).maximize();
    this.segmenter = new Intl.Segmenter(tag, { granularity: "word" });
    this.direction = ["Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm"].includes(this.locale.script) ? "rtl" : "ltr";
    this.wrapped = new Map();
  }

  clear() {
    this.context.reset();
    this.context.scale(this.unit, this.unit);
    this.context.lineCap = this.context.lineJoin = "round";
  }

  /** From a position between 0 and 1 to units. */
  at([x, y]) {
    return [x * this.width, y * this.height];
  }

  /** `time` is for its animation. */
  model(model, x, y, radius, angles, time, alpha = 1) {
    const { context, context: { canvas: { width, height } }, unit } = this;
    const picture = model.render({ width, height, x: x * unit, y: y * unit, radius: radius * unit }, angles, time);
    context.globalAlpha = alpha;
    context.drawImage(picture, 0, 0, this.width, this.height);
    context.globalAlpha = 1;
  }

  setFont({ size = 3, weight = 400, spacing = 0 }) {
    const { context, unit } = this;
    context.font = `${weight} ${size * unit}px ${FONT}`;
    context.letterSpacing = `${SPACED_SCRIPTS.includes(this.locale.script) ? spacing * size * unit : 0}px`;
  }

  measure(words, style) {
    this.setFont(style);
    return this.context.measureText(words).width / this.unit;
  }

  /** Text that is too long for `room` is made smaller, and then cut short. Text that is `backed` has a plate. */
  text(words, x, y, { size = 3, colour = WHITE, align = "center", alpha = 1, room = this.width - 8, backed = false, ...font } = {}) {
    const { context, unit, direction } = this, width = () => this.measure(words, { ...font, size });
    if (width() > room) size *= Math.max((0.98 * room) / width(), 0.55);
    while (width() > room && words.length > 2) words = `${[...words].slice(0, -2).join("")}…`;
    if (backed && words) this.plate(x, y, width() + size, 1.6 * size);
    this.setFont({ ...font, size });
    context.save();
    context.resetTransform(); // glyphs are hinted badly at a size of three pixels, scaled up
    Object.assign(context, { fillStyle: colour, textAlign: align, textBaseline: "middle", globalAlpha: alpha, direction });
    context.fillText(words, x * unit, y * unit);
    context.restore();
  }

  /** Small, spaced capitals. */
  label(words, x, y, { size = 2.4, ...style } = {}) {
    const type = this.compact ? { size: 1.35 * size, spacing: 0.06 } : { size, spacing: 0.22 };
    this.text(words.toLocaleUpperCase(this.locale), x, y, { colour: MIST, weight: 600, ...type, ...style });
  }

  /** The pieces that a line may break between, each with the spaces and punctuation that follow it. */
  words(text) {
    const pieces = [""];
    for (const { segment, isWordLike } of this.segmenter.segment(text)) {
      const before = pieces.at(-1), joined = /[^\s/\\-]$/.test(before) && /^[\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}\d]/u.test(segment);
      const starts = isWordLike ? !joined : /[^\S\u00a0\u202f]$/.test(before) && /\S/.test(segment);
      if (starts && before) pieces.push(segment);
      else pieces[pieces.length - 1] += segment;
    }
    return pieces;
  }

  /** Lines that fit the style's `room`. Past `most`, the last line takes the rest. */
  wrap(text, style, most = Infinity) {
    const key = [text, style.size, style.weight, style.room, most].join();
    if (!this.wrapped.has(key)) {
      const lines = text.split("\n").filter((paragraph) => paragraph.trim()).flatMap((paragraph) => this.breakLines(paragraph, style));
      if (lines.length > most) lines.push(lines.splice(most - 1).join(" "));
      this.wrapped.set(key, lines);
    }
    return this.wrapped.get(key);
  }

  breakLines(paragraph, style) {
    const lines = [""], fits = (line) => this.measure(line.trim(), style) <= style.room;
    for (const piece of this.words(paragraph).flatMap((word) => (fits(word) ? word : [...word]))) {
      if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
      else lines.push(piece);
    }
    return lines.map((line) => line.trim());
  }

  /** The height of `count` lines. */
  depth(count, { size }) {
    return count * size * LEADING;
  }

  /** Write downwards from `top`, and return where the lines end. */
  lines(lines, x, top, style) {
    lines.forEach((line, row) => this.text(line, x, top + this.depth(row + 0.5, style), style));
    return top + this.depth(lines.length, style);
  }

  /** A dark ground about x and y, which keeps text legible over any exhibit. */
  plate(x, y, width, height, border) {
    const path = new Path2D();
    path.roundRect(x - width / 2, y - height / 2, width, height, Math.min(height / 2, 3));
    this.paint(path, { colour: "#000", alpha: 0.88 });
    if (border) this.paint(path, { colour: border, width: 0.2, alpha: 0.6 });
  }

  /** Stroke a path, or fill it if the style has no `width`. */
  paint(path, { colour = CYAN, width = 0, alpha = 1 } = {}) {
    const { context } = this;
    Object.assign(context, { strokeStyle: colour, fillStyle: colour, globalAlpha: clamp(alpha, 0, 1) });
    context.lineWidth = width;
    context[width ? "stroke" : "fill"](path);
    context.globalAlpha = 1;
  }

  line(points, style) {
    const path = new Path2D();
    for (const [x, y] of points) path.lineTo(x, y);
    this.paint(path, style);
  }

  /** `from` and `to` are in turns, clockwise from the top. */
  ring(x, y, radius, { from = 0, to = 1, squash = 1, ...style } = {}) {
    const path = new Path2D();
    path.ellipse(x, y, radius, radius * squash, 0, (from - 0.25) * TURN, (to - 0.25) * TURN);
    this.paint(path, style);
  }

  /** An SVG path, drawn about its origin. */
  icon(shape, x, y, scale, { angle = 0, facing = 1, ...style }) {
    const path = new Path2D();
    path.addPath(new Path2D(shape), new DOMMatrix().translate(x, y).rotate(angle).scale(facing * scale, scale));
    this.paint(path, style);
  }

  /** A colour that fades out from one point to another. */
  wash(colour, from, to) {
    const gradient = this.context.createLinearGradient(...from, ...to);
    gradient.addColorStop(0, colour);
    gradient.addColorStop(1, `${colour}00`);
    return gradient;
  }

  /** Darken all that has been drawn. */
  veil(alpha) {
    this.icon(`M0 0H${this.width}V${this.height}H0Z`, 0, 0, 1, { colour: "#000", alpha });
  }

  /** As large as fits in a box of `room` by `headroom`. Returns its left, its top and its scale. */
  picture(image, x, y, room, headroom, alpha = 1) {
    const scale = Math.min(room / image.width, headroom / image.height);
    const left = x - (image.width * scale) / 2, top = y - (image.height * scale) / 2;
    Object.assign(this.context, { globalAlpha: alpha, imageSmoothingQuality: "high" });
    this.context.drawImage(image, left, top, image.width * scale, image.height * scale);
    this.context.globalAlpha = 1;
    return [left, top, scale];
  }
}
