// Makes the content: what the pen drew, and its glow.

import { Program, Target, makeTexture } from "./gl.js";
import { Pen } from "./pen.js";

const GLOW_SIDE = 120, MAX_SIDE = 1920;

const COPY = `in vec2 place; uniform sampler2D picture; out vec4 colour;
void main() { colour = texture(picture, place); }`;

const BLUR = `in vec2 place; uniform sampler2D picture; uniform vec2 stride; uniform float level;
out vec4 colour;
void main() {
  vec3 sum = vec3(0);
  for (float x = -3.0; x <= 3.0; x++) for (float y = -3.0; y <= 3.0; y++)
    sum += textureLod(picture, place + vec2(x, y) * stride, level).rgb * exp(-(x * x + y * y) / 5.0);
  colour = vec4(sum / 15.0, 1.0);
}`;

const GLOW = `in vec2 place; uniform sampler2D picture, halo; uniform float glow; out vec4 colour;
void main() {
  vec3 sharp = textureLod(picture, place, 0.0).rgb, soft = textureLod(halo, place, 0.0).rgb;
  colour = vec4(sharp + glow * soft * (1.0 - sharp) * (1.0 - max(sharp.g, sharp.b)), 1.0);
}`;

export class Stage {
  pen = new Pen();

  constructor(gl) {
    this.gl = gl;
    [this.copy, this.blur, this.glow] = [COPY, BLUR, GLOW].map((source) => new Program(gl, source));
    this.ink = makeTexture(gl, gl.LINEAR);
  }

  /** The content is as large as fits on the panel, since the warp could show no more detail. */
  fit(aspect) {
    const { gl } = this, width = Math.round(Math.min(gl.canvas.width, gl.canvas.height * aspect, MAX_SIDE, MAX_SIDE * aspect));
    const height = Math.round(width / aspect), step = Math.min(width, height) / GLOW_SIDE;
    if (width === this.sharp?.width && height === this.sharp.height) return;
    for (const target of [this.sharp, this.halo, this.content]) target?.close();
    this.pen.resize(width, height);
    this.step = step;
    this.sharp = new Target(gl, width, height);
    this.halo = new Target(gl, Math.ceil(width / step), Math.ceil(height / step));
    this.content = new Target(gl, width, height);
  }

  /** The finished content, as a texture. */
  compose(glow) {
    const { halo } = this, picture = this.drawInk();
    if (!glow) return picture;
    halo.bind();
    const stride = [1.5 / halo.width, 1.5 / halo.height];
    this.blur.cover({ picture, stride, level: Math.log2(1.5 * this.step) });
    const soft = halo.finish();
    this.content.bind();
    this.glow.cover({ picture, halo: soft, glow });
    return this.content.finish();
  }

  /** Premultiplied, which is to say on black. */
  drawInk() {
    const { gl } = this;
    gl.bindTexture(gl.TEXTURE_2D, this.ink);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, this.pen.context.canvas);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, false);
    this.sharp.bind();
    this.copy.cover({ picture: this.ink });
    return this.sharp.finish();
  }
}
