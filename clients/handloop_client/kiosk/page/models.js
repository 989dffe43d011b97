// Shaded meshes. A mesh is triangles of position, normal and colour, inside the unit sphere.

import { Program } from "./gl.js";

const FLOATS_A_CORNER = 9;

const VERTEX = `layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 paint;
uniform vec3 angles;
uniform vec2 centre, radius;
out vec3 facing, tint, point;
mat2 turn(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }
vec3 turned(vec3 v) {
  v.zx = turn(angles.x) * v.zx;
  v.yz = turn(angles.y) * v.yz;
  v.yx = turn(angles.z) * v.yx;
  return v;
}
void main() {
  point = turned(position);
  facing = turned(normal);
  tint = paint;
  float w = 1.0 - point.z / 4.5;
  gl_Position = vec4((centre * 2.0 - 1.0) * w + point.xy * radius * vec2(2, -2), -point.z * 0.5, w);
}`;

// A studio of soft boxes, and a rim light that holds the outline, since black is clear glass.
const FRAGMENT = `in vec3 facing, tint, point;
uniform float fade;
out vec4 colour;
float lamp(vec3 ray, vec3 towards, float from, float to) {
  return smoothstep(from, to, dot(ray, normalize(towards)));
}
void main() {
  vec3 eye = normalize(vec3(0, 0, 4.5) - point), n = normalize(facing);
  if (dot(n, eye) < -0.15) n = -n;
  vec3 ray = reflect(-eye, n), base = pow(tint, vec3(2.2)), key = vec3(-0.5, 0.75, 0.6);
  float rim = pow(1.0 - clamp(dot(n, eye), 0.0, 1.0), 3.0);
  vec3 light = base * (0.03 + 1.1 * pow(lamp(n, key, -0.4, 1.1), 2.0));
  light += mix(base, vec3(1), 0.6) * (1.8 * lamp(ray, key, 0.93, 0.99) + 0.2 * lamp(ray, key, 0.5, 1.0));
  light += vec3(0.9, 0.15, 0.6) * 0.4 * lamp(ray, vec3(0.9, -0.5, -0.1), 0.6, 1.0);
  light += vec3(0.15, 0.65, 1.0) * 0.9 * rim;
  light *= mix(0.3, 1.25, smoothstep(-0.9, 0.6, point.z));
  colour = vec4(pow(1.0 - exp(-1.3 * light), vec3(1.0 / 2.2)) * fade, 1.0);
}`;

export class Models {
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, FRAGMENT, VERTEX);
  }

  upload(bytes) {
    const { gl } = this;
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, bytes, gl.STATIC_DRAW);
    for (const index of [0, 1, 2]) {
      gl.enableVertexAttribArray(index);
      gl.vertexAttribPointer(index, 3, gl.FLOAT, false, 4 * FLOATS_A_CORNER, 12 * index);
    }
    return { array, corners: bytes.byteLength / (4 * FLOATS_A_CORNER) };
  }

  /** `centre` and `radius` are shares of the content's width and height. */
  draw({ mesh, ...uniforms }) {
    this.program.use(uniforms);
    this.gl.bindVertexArray(mesh.array);
    this.gl.drawArrays(this.gl.TRIANGLES, 0, mesh.corners);
  }
}
