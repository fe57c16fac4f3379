// Reads the arrays that the server sends in binary.

const TYPES = { f8: Float64Array, u1: Uint8Array, u2: Uint16Array };
const decoded = new WeakMap();

export function decode(array) {
  if (!array) return [];
  if (!decoded.has(array)) {
    const bytes = Uint8Array.fromBase64?.(array.bdata) ?? Uint8Array.from(atob(array.bdata), (c) => c.charCodeAt(0));
    decoded.set(array, new TYPES[array.dtype](bytes.buffer));
  }
  return decoded.get(array);
}
