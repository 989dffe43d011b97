// What every screen draws with. Its unit is a hundredth of the content's shorter side.

export const WHITE = "#f2f8ff", MIST = "#9db4d0", CYAN = "#45dcff", ROSE = "#ff5fb8", AMBER = "#ffc46b";
export const TURN = 2 * Math.PI;
const FONT = 'Inter, "SF Pro Display", "Segoe UI", "Helvetica Neue", Roboto, Arial, sans-serif';

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** The share of the way to its goal that an eased value covers in `dt` seconds. */
export const easing = (dt, seconds) => 1 - Math.exp(-dt / seconds);

export class Pen {
  constructor(width, height) {
    this.context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
    this.unit = Math.min(width, height) / 100;
    this.width = width / this.unit;
    this.height = height / this.unit;
    /** Squarer content is for a cone, which shows it small, so fine print must be larger. */
    this.compact = this.width < 150;
  }

  clear() {
    this.models = [];
    this.context.reset();
    this.context.scale(this.unit, this.unit);
    this.context.lineCap = this.context.lineJoin = "round";
  }

  /** From a position between 0 and 1 to units. */
  at([x, y]) {
    return [x * this.width, y * this.height];
  }

  model(mesh, x, y, radius, angles, fade = 1) {
    const { width, height } = this;
    const centre = [x / width, y / height];
    this.models.push({ mesh, angles, fade, centre, radius: [radius / width, radius / height] });
  }

  /** Text that is too long for `room` is made smaller, and then cut short. */
  text(words, x, y, { size = 3, colour = WHITE, weight = 400, spacing = 0, align = "center", alpha = 1, room = this.width - 8 } = {}) {
    const { context, unit } = this;
    const font = (scale) => {
      context.font = `${weight} ${size * unit * scale}px ${FONT}`;
      context.letterSpacing = `${spacing * size * unit * scale}px`;
    };
    const excess = () => context.measureText(words).width / (room * unit);
    context.save();
    context.resetTransform(); // glyphs are hinted badly at a size of three pixels, scaled up
    font(1);
    if (excess() > 1) font(Math.max(0.98 / excess(), 0.55));
    while (excess() > 1 && words.length > 2) words = `${words.slice(0, -2)}…`;
    Object.assign(context, { fillStyle: colour, textAlign: align, textBaseline: "middle", globalAlpha: alpha });
    context.fillText(words, x * unit, y * unit);
    context.restore();
  }

  /** Small, spaced capitals. */
  label(words, x, y, { size = 2.4, ...style } = {}) {
    const type = this.compact ? { size: 1.35 * size, spacing: 0.06 } : { size, spacing: 0.22 };
    this.text(words.toUpperCase(), x, y, { colour: MIST, weight: 600, ...type, ...style });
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
  icon(shape, x, y, scale, { angle = 0, ...style }) {
    const path = new Path2D();
    path.addPath(new Path2D(shape), new DOMMatrix().translate(x, y).rotate(angle).scale(scale));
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
