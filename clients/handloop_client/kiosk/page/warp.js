// The last pass: content to panel, by the display service's table. It knows no optics.

import { post } from "./link.js";
import { Program, makeTexture } from "./gl.js";

const SHADER = `uniform sampler2D lookups, gains, content;
out vec4 colour;
void main() {
  ivec2 pixel = ivec2(gl_FragCoord.x, float(textureSize(lookups, 0).y) - gl_FragCoord.y);
  vec3 lookup = texelFetch(lookups, pixel, 0).xyz;
  float level = log2(max(lookup.z * float(textureSize(content, 0).x), 1.0));
  colour = vec4(textureLod(content, lookup.xy, level).rgb * texelFetch(gains, pixel, 0).rgb, 1.0);
}`;

export class Warp {
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, SHADER);
    this.textures = { lookups: makeTexture(gl, gl.NEAREST), gains: makeTexture(gl, gl.NEAREST) };
  }

  /** Fetch the table for a calibration and this window, and size the canvas to its panel. */
  async load(calibration) {
    const { gl } = this, window = innerWidth / innerHeight;
    const numbers = new Float32Array(await (await post("/warp", { calibration, window })).arrayBuffer());
    if (window !== innerWidth / innerHeight) return this.load(calibration);
    this.calibration = calibration;
    const [width, height, aspect] = numbers;
    this.aspect = aspect;
    Object.assign(gl.canvas, { width, height });
    Object.values(this.textures).forEach((texture, index) => {
      const start = 3 + index * width * height * 3;
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB32F, width, height, 0, gl.RGB, gl.FLOAT, numbers, start);
    });
  }

  async refit() {
    if (this.calibration) await this.load(this.calibration);
  }

  /** `content` is a texture with mip levels. */
  draw(content) {
    const { gl } = this;
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, gl.canvas.width, gl.canvas.height);
    this.program.cover({ ...this.textures, content });
  }
}
